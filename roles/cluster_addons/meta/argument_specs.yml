---
argument_specs:
  main:
    short_description: Make the add-ons of a cluster in its Cluster API management cluster
    description:
      - It also reads C(cluster_name), C(cluster_namespace) and the C(management_) variables.
    options:
      addons:
        description:
          - A list of add-ons, or their names separated by commas.
          - Each is a name, or a dictionary of the options of M(clusterops.teardown.cluster_addon).
        type: raw
      cluster_addons_cluster:
        description: The name of the Cluster object, when it is not C(cluster_name).
        type: str
