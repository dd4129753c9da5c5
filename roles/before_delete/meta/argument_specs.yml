---
argument_specs:
  main:
    short_description: Run your own tasks, once it is clear that the teardown would start
    description:
      - It previews the teardown first, so that nothing is drained or backed up for a cluster that is protected or ambiguous.
      - The tasks can read that preview in C(before_delete_preview.report). If one fails, nothing is deleted.
    options:
      before_delete_tasks:
        description: A file of tasks, or several, as a list or separated by commas.
        type: raw
        required: true
