---
argument_specs:
  main:
    short_description: Tear down the cluster that the variables describe
    description:
      - Every option of M(clusterops.teardown.cluster_teardown) is a variable of this role, and is checked by that module.
      - It runs on the controller, prints the summary, and fails if the run is refused or incomplete.
      - The result is registered as C(teardown_result). A preview's plan is published with C(set_stats), as C(approved_plan).
    options:
      cluster_name:
        description: The cluster's whole name.
        type: raw
      before_delete_tasks:
        description: Files of tasks to run on the play's host before anything is deleted, as a list or separated by commas.
        type: raw
      ignore_variables:
        description: Variables of your own that the role would refuse because they look like a slip, such as C(dry_run).
        type: raw
