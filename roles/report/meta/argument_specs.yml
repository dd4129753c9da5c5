---
argument_specs:
  main:
    short_description: Print a run's summary, and fail the play if the run is incomplete
    description:
      - A preview's plan is also published with C(set_stats), as C(approved_plan). In AWX, so is the report, in C(teardown_reports).
      - A summary that the teardown role has just printed is not printed again.
    options:
      report_result:
        description: The registered result of one of the collection's modules. By default C(teardown_result).
        type: raw
