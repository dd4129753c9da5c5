---
minor_changes:
  - >-
    Kubespray - a cluster made by Kubespray's Terraform for OpenStack is listed and torn down (``cluster_maker=kubespray``).
    Its floating IPs are disassociated, tagged ``cluster-unproven`` and reported as ``unproven``.
  - >-
    Gardener - a shoot on OpenStack is listed and torn down by its name or technical id (``cluster_maker=gardener``).
    A shoot without nodes may be hibernated, so the reaper does not take it for its age.
  - >-
    A reaper with ``name_pattern`` now sees Kubespray and Gardener clusters too, and one of them can make a name ambiguous.
    Preview the reaper once after upgrading, and set ``cluster_maker`` where two clusters share a name.
