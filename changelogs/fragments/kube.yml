---
breaking_changes:
  - >-
    dns_cluster_records - with ``state: absent``, ``records`` and the lists of addresses now select what is removed,
    and an empty list removes nothing. The same holds for the role ``cluster_dns``.
    To remove all of the cluster's records, leave these options out.
bugfixes:
  - An external-dns mark that fits two records, such as ``a-team``, no longer gives either to the cluster.
  - An external-dns mark whose prefix or suffix was not given now stays with its record, and both are ``unproven``.
