---
bugfixes:
  - >-
    Magnum - a cluster whose record is gone is deleted under each of the three drivers, with its server groups, node disks,
    ClusterResourceSets and Secrets (kind ``magnum_secret``). An application credential that a Cluster may still log in with is ``unproven``.
  - Magnum - ``cluster_retain`` says why a cluster with no resources cannot be protected, and what to do instead.
minor_changes:
  - A saved plan lists, under ``modify``, the writes that hide resources from Magnum, and the repairs.
