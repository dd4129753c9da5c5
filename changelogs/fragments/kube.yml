---
breaking_changes:
  - >-
    dns_cluster_records - with ``state: absent``, ``records`` and the lists of addresses now select what is removed,
    and an empty list removes nothing. The same holds for the role ``cluster_dns``.
    To remove all of the cluster's records, leave these options out.
  - >-
    ``workload_kubeconfig`` must now be shown to be the cluster's own. Another cluster's is refused, and while it cannot
    be read or proved, a run that would delete an address or a volume deletes nothing. Allow its login to list Nodes.
    Leave the option out for a cluster whose API is gone.
  - >-
    Hooks and keep marks on Cluster API's Machines are now respected. Allow the management cluster's login to list
    ``machines.cluster.x-k8s.io``.
  - >-
    A Cluster's delete is refused when CAPO would delete a retained volume by its name, or a bastion address that must
    stay. Rename the volume. For the address, use CAPO v0.12.2 or later, and allow the login to list Deployments.
bugfixes:
  - A Cluster that waits for a ``BeforeClusterDelete``, pre-drain or pre-terminate hook is now ``blocked``, and keeps its machines.
  - A VolumeSnapshotContent with the policy ``Retain`` now keeps its vSphere volume.
  - "``remove_finalizers`` is refused for a Cluster in vSphere's supervisor mode."
  - An external-dns mark that fits two records, such as ``a-team``, no longer gives either to the cluster.
  - An external-dns mark whose prefix or suffix was not given now stays with its record, and both are ``unproven``.
