---
argument_specs:
  main:
    short_description: Create or resize the cluster that the variables describe
    description:
      - It checks the credentials, builds the infrastructure, publishes the DNS records, installs the add-ons,
        and adds the nodes to the running playbook. It runs on the controller, and fails if a step fails.
      - Every option of M(clusterops.teardown.cluster_infrastructure) is a variable of this role, and is checked by that module.
      - That module's result is registered as C(infrastructure_result).
    options:
      cluster_name:
        description: The cluster's name.
        type: raw
      ignore_variables:
        description: Variables of your own that the role would refuse because they look like a slip, such as C(dry_run).
        type: raw
