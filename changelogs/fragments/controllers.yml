---
breaking_changes:
  - The login of ``management_kubeconfig`` must be able to list ``machines.cluster.x-k8s.io``, because a Machine can carry a
    retain mark or a deletion hook. Until you grant that, a teardown deletes nothing. ``check_credentials.yml`` checks it.
  - >-
    With a management cluster, a teardown is refused if a running node has the cluster's Cluster API marks but no
    Machine accounts for it, because another management cluster may own that node. If the Cluster still exists, put
    the node's id in ``claim_ids``. If it is gone, set ``cluster_key``, for example to ``default/prod``.
  - >-
    cluster_retain - refuses to mark a security group that CAPO manages, or a port or trunk that CAPO tags, because
    CAPO erases the tag or fails on it. Write the mark in the resource's description, or use ``retain_ids``.
  - >-
    A teardown deletes CAPV's ``<name>-crs-0`` with the two Secrets that hold the vCenter password, and its two
    ConfigMaps. Let the login get and delete Secrets in the Cluster's namespace, or set ``skip_kinds=addon_secret``.
bugfixes:
  - An ExtensionConfig whose handlers Cluster API has not discovered yet counts as a possible deletion hook.
  - >-
    When two management clusters had a Cluster of the same name in one project, running the same teardown again
    deleted the other cluster. The first run now records the other cluster in a ConfigMap. It is refused if CAPO
    would delete the other cluster's load balancer, network or security group by its name.
  - >-
    A teardown no longer tags CAPO's security groups, which made CAPO's reconcile fail. The owner mark goes into the
    description.
  - A cluster's DNS records, add-ons and addresses stay while someone else's deletion hook may hold the Cluster.
  - >-
    A teardown releases the address that CAPO hangs on without waiting for ``controller_timeout``, and makes CAPO try
    again at once. CAPO used to pause for longer than the run waited.
  - The hooks that the k3s and RKE2 control planes put on their own Machines no longer block a teardown.
  - >-
    ``remove_finalizers`` also releases a CAPV cluster's identity Secret and IPAddressClaims, which stayed Terminating.
  - >-
    cluster_addon - the Helm autoscaler no longer looks for its ConfigMaps in a namespace that the workload cluster
    lacks, which kept it from scaling. Run the task again to update an existing add-on.
  - >-
    cluster_addon - a ClusterResourceSet whose selector changes is replaced, and a ``repo_url`` that is not ``https``
    or ``oci`` is refused. Cluster API's webhooks rejected both, although check mode passed.
