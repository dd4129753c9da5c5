---
minor_changes:
  - >-
    create - ``before_remove_tasks`` runs your tasks before each node is deleted, on OpenStack and vSphere. If they fail, no
    further node goes. ``playbooks/tasks/kubespray_before_remove.yml`` is an example that drains a node and removes its etcd member.
  - >-
    create - on vSphere, ``resource_tags`` writes vSphere tags, ``data_volumes`` makes first-class disks that outlive their VMs,
    ``availability_zones`` spreads nodes over compute clusters or resource pools, and ``protect`` marks the cluster's folder.
  - create - ``vcenter_datastore`` takes several datastores, and each node gets the first one that its hosts have.
  - create - after a scale-down that fails halfway, the inventory lists exactly the nodes that are left.
  - >-
    cluster_teardown, cluster_purge - the vSphere kind ``data_volume`` covers the disks of ``data_volumes``.
    They are deleted only with ``delete_volumes``.
