---
argument_specs:
  main:
    short_description: Tear down the cluster that the variables describe
    description:
      - Every option of M(clusterops.teardown.cluster_teardown) is a variable of this role, and is checked by that module.
      - The result is registered as C(teardown_result). The role does not fail; the report role does.
    options:
      cluster_name:
        description: The cluster's whole name.
        type: raw
