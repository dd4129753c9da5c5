---
breaking_changes:
  - >-
    dns_cluster_records - with ``state: absent``, ``records`` and the lists of addresses now select what is removed,
    and an empty list removes nothing. The same holds for the role ``cluster_dns``.
    To remove all of the cluster's records, leave these options out.
  - >-
    ``workload_kubeconfig`` is now checked to belong to the cluster. Another cluster's is refused. While it cannot
    be read or checked, a run that would delete an address or a volume deletes nothing. Allow its login to list Nodes.
    Leave the option out for a cluster whose API is gone.
  - >-
    Hooks and keep marks on Cluster API's Machines are now respected. Allow the management cluster's login to list
    ``machines.cluster.x-k8s.io``, and to get ConfigMaps in the Cluster's namespace.
  - >-
    A Cluster's delete is refused when CAPO would delete a retained volume by its name, or a bastion address that must
    stay. Rename the volume. For the address, use CAPO v0.12.2 or later, and allow the login to list Deployments.
  - >-
    cluster_addon - ``state: absent`` now reads the Cluster's Machines and infrastructure objects, which may protect it.
    Allow the login to list them, or set ``skip_kinds: capi_part``. An empty ``name`` is refused; leave it out to
    remove every add-on.
  - >-
    A teardown is refused if the cluster has a VM or folder outside ``vcenter_folder``. Leave the option out to delete
    the cluster wherever it is.
  - >-
    If ``cluster_metadata`` names several vCenters, a run deletes only VMs and folders, and is incomplete. Once every
    vCenter is done, run against each again with ``skip_kinds: other_vcenter``.
bugfixes:
  - An untagged VM that may be a node of an OpenShift install is now ``unproven``, and keeps the install's tag, policy and volumes.
  - A CNS volume whose disk vCenter cannot find no longer loses its retain tag.
  - A Cluster that waits for a ``BeforeClusterDelete``, pre-drain or pre-terminate hook is now ``blocked``, and keeps its machines.
  - A VolumeSnapshotContent with the policy ``Retain`` now keeps its vSphere volume.
  - "``remove_finalizers`` is refused for a Cluster in vSphere's supervisor mode."
  - An external-dns mark that fits two records, such as ``a-team``, no longer proves that the cluster owns either.
  - An external-dns mark whose prefix or suffix was not given now stays with its record, and both are ``unproven``.
