---
minor_changes:
  - cluster_infrastructure - ``resource_tags`` writes a dictionary on every OpenStack resource of the cluster that can hold it, and updates it in place.
  - cluster_infrastructure - ``data_volumes`` gives each node volumes that can grow and that outlive a scale-down and a teardown.
  - cluster_infrastructure - ``availability_zones`` spreads a group or the control plane evenly over zones.
  - cluster_infrastructure - add ``ssh_allowed_cidrs``, ``api_allowed_cidrs``, ``node_port_allowed_cidrs``, ``security_groups`` and ``allowed_address_pairs``.
  - cluster_infrastructure - ``protect`` sets or lifts the cluster's protection.
  - cluster_infrastructure - a volume's size may have a unit, as in ``100G``, and a zone may be named by an unquoted number.
  - cluster_infrastructure - a value of the wrong type gets a message that says what the variable takes.
  - cluster_infrastructure - the quota check covers volume types, the size of one volume, and a server's metadata items.
  - cluster_infrastructure - a new root volume is created in its node's zone if Cinder has a zone of that name.
breaking_changes:
  - >-
    create_cluster.yml - it now reads the variables ``resource_tags``, ``data_volumes``, ``availability_zones``, ``security_groups``,
    ``allowed_address_pairs``, ``protect``, ``node_labels`` and ``node_taints``. If your play uses one of these names for something else, rename yours.
bugfixes:
  - cluster_infrastructure - a new node no longer boots from a restored copy of an earlier node's root volume.
