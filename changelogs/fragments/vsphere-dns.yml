---
bugfixes:
  - >-
    DNS - a kops cluster with ``useForInternalAPI`` is found by ``kops-controller.internal``, and its etcd names are deleted.
  - >-
    DNS - other host records under the cluster's domain are reported as ``unproven``. So are records there whose external-dns
    owner is ``default`` or whose mark is encrypted. ``cluster_aliases=default`` reports that owner's records in every zone.
  - >-
    DNS - an MX record with the name of an owned A record is no longer reported as ``unproven``.
  - vSphere - a failed CNS volume delete is ``blocked`` with vCenter's fault.
  - vSphere - a reply that pyvmomi cannot read is reported with the name of its call.
  - vSphere - a slow login or listing, and a long ``Retry-After``, get the time that ``teardown_timeout`` allows.
  - vSphere - a VM is not destroyed while another task runs on it, since that task may attach a persistent disk.
minor_changes:
  - vSphere - an unmarked cluster can be named by its folder. ``claim_ids`` on the folder takes its VMs.
  - vSphere - all VMs that go are powered off before the first is destroyed, and the preview shows these steps.
  - vSphere - the report names the admin's command for a VM that is disconnected, orphaned, inaccessible, invalid or waits for an answer.
  - vSphere - OpenShift's VM groups and VM-host rules are deleted (kinds ``vm_group`` and ``vm_rule``). That needs ``Host.Inventory.EditCluster``.
  - vSphere - with ``workload_kubeconfig``, volumes are found by the cluster id that the CSI driver generated (kind ``workload_csi_id``).
breaking_changes:
  - >-
    vSphere - a CNS volume with a snapshot is ``blocked`` under ``delete_volumes``. To delete both, put the snapshot's id in ``claim_ids``.
  - >-
    create_cluster - on vSphere, a run is refused before any change without ``VirtualMachine.Config.Settings`` and
    ``VApp.ApplicationConfig``, or without the privileges for the hardware that it changes. Add them to the user's role.
