---
minor_changes:
  - >-
    cluster_info - lists what teardowns retained or released, idle resources, the totals against the quotas, and what
    each cluster's teardown would give back. The result has the new keys ``leftovers``, ``idle`` and ``quotas``.
  - cluster_info - the summary starts with what needs attention, and the HTML page can be sorted and filtered.
  - cluster_info and the clusters inventory plugin - ``openstack_projects`` lists several projects, by name or id.
breaking_changes:
  - >-
    report_path - a file whose name ends in ``.csv`` now has one row for each resource, and was JSON before. To keep
    getting JSON, end the name in ``.json``.
