---
breaking_changes:
  - >-
    create_cluster - on a cluster that exists, a variable that is left out no longer goes back to its default.
    To remove something, set it explicitly, for example ``node_count: 1``, ``node_groups: []``, ``bastion_enabled: false`` or
    ``allowed_cidrs: []``.
  - >-
    create_cluster - a value in ``cluster_template`` that would remove a node, a group, the bastion or an access rule
    is refused. Give that value as a variable for one run, or name the nodes in ``nodes_to_remove``.
  - >-
    create_cluster - lowering ``master_count`` is refused unless ``nodes_to_remove`` names the nodes that go.
    Remove their etcd members first.
  - >-
    create_cluster - a run is refused when the servers have a generated SSH key that is not beside the inventory.
    Set ``inventory_path`` to the key's folder, or set ``keypair`` to the name in the message.
  - >-
    create_cluster - the inventory of a new OpenStack cluster sets the host variables ``cluster_name`` and
    ``dns_domain: cluster.local``, so that its volumes and load balancers name it. For another DNS suffix, set
    ``dns_domain`` in ``host_vars`` or with ``-e``. Existing clusters keep their inventory.
  - >-
    create_cluster - a number where text is expected, such as ``flavor: 2``, is refused in ``node_groups`` and in a
    ``cluster_template`` that is given as a dict. Put it in quotes.
  - >-
    magnum_cluster, magnum_nodegroup - shrinking the control plane is refused, since Magnum cannot be told which node
    to remove. Use ``openstack coe cluster resize --nodegroup default-master``.
  - >-
    magnum_cluster, magnum_nodegroup - a shrink, or an upgrade that replaces nodes, is refused while any listing fails.
    Put a kind that you may not list in ``skip_kinds``.
minor_changes:
  - create_cluster - a new OpenStack node takes the flavor, image, root volume and key of its group when they are left out.
  - magnum_cluster - ``state=absent`` takes ``workload_kubeconfig`` and ``workload_context``.
  - magnum_nodegroup - added ``skip_kinds``.
  - The preview and the report show the writes that hide an address, a volume or a snapshot from Magnum.
bugfixes:
  - create_cluster - ``expires_in`` counts from the cloud's clock, not the controller's.
  - magnum_cluster, magnum_nodegroup - a server of another group in ``nodes_to_remove`` is refused before Magnum picks a node.
  - create_cluster - a keypair whose private key was lost is replaced while no server has it.
  - create_cluster - a template file's ``010`` and ``22_04`` are taken as typed, and JSON may be indented with tabs.
  - create_cluster - on vSphere, only an IP address from the guest's report reaches the inventory.
  - magnum_cluster - a template with an older Kubernetes version is refused instead of applied as an upgrade.
  - magnum_cluster - ``kubeconfig_path`` no longer overwrites the kubeconfig of another cluster.
