---
argument_specs:
  main:
    short_description: Create or resize the infrastructure of the cluster that the variables describe
    description:
      - Every option of M(clusterops.teardown.cluster_infrastructure) is a variable of this role, and is checked by that module.
      - The result is registered as C(infrastructure_result).
    options:
      cluster_name:
        description: The cluster's name.
        type: raw
      inventory_path:
        description: Where to write the inventory. Defaults to C(<name>-inventory.yml) in the current directory.
        type: raw
