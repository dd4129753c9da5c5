---
argument_specs:
  main:
    short_description: Reap the clusters that are due, print the summary, and fail if one is stuck
    description:
      - Every option of M(clusterops.teardown.cluster_reap) is a variable of this role, and is checked by that module.
      - The result is registered as C(reap_result).
    options:
      reap_only:
        description: Options of the module that no variable can override, not even an extra variable.
        type: dict
