---
minor_changes:
  - purge_cluster.yml, the role purge and the module cluster_purge delete what earlier teardowns of one cluster retained
    or released. They only preview unless ``purge`` is true.
  - A report has the fields ``operation`` and ``next_steps``. After a teardown that left addresses or data, the summary
    ends with the command that previews their purge.
  - A released address also gets the tag ``cluster-released-by=<key>`` if ``cluster-released`` holds only a name or an id.
    A purge uses it to tell two clusters of one name apart.
  - cluster_retain - with ``state=absent``, ``mark`` can name any keep mark, such as ``keep`` or ``do-not-delete``.
  - configure_awx.yml adds a workflow that previews a purge, waits for approval and purges. The delete workflow also asks
    for ``owner_tags`` and ``teardown_scope``.
  - When create_cluster.yml attaches a released address that ``api_floating_ip`` or ``floating_ip_pool`` names, it takes the
    cluster's name out of the ``cluster-released`` tag, so that a purge leaves the address.
breaking_changes:
  - delete_cluster.yml, reap_clusters.yml and reconcile_cluster.yml refuse a variable named ``purge``, which suggests that
    purge_cluster.yml was meant. If you set it for something else, list it in ``ignore_variables``.
