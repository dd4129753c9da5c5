---
bugfixes:
  - >-
    DNS - a kops cluster with ``useForInternalAPI`` is found by ``kops-controller.internal``, and its etcd names are deleted.
  - >-
    DNS - other host records under the cluster's domain are reported as ``unproven``. So are records there whose external-dns
    owner is ``default`` or whose mark is encrypted. ``cluster_aliases=default`` reports that owner's records in every zone.
  - >-
    DNS - an MX record with the name of an owned A record is no longer reported as ``unproven``.
