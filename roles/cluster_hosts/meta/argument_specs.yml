---
argument_specs:
  main:
    short_description: Add a cluster's nodes to the running playbook, in Kubespray's groups
    description:
      - Later plays can then address the nodes by those groups. No inventory file is touched.
    options:
      cluster_hosts_entries:
        description: The C(inventory_hosts) that M(clusterops.teardown.cluster_infrastructure) returns. Defaults to the infrastructure role's.
        type: list
        elements: dict
