---
major_changes:
  - >-
    Deleting a Cluster that has the label ``clusterops.io/teardown=true`` now tears it down without a playbook run. The collection
    ships an event source, two rulebooks and their manifests under ``extensions/eda/``. See ``docs/events.md``.
minor_changes:
  - >-
    cluster_teardown - ``openstack_credentials_from_cluster`` logs in with the Secret of the OpenStackCluster's ``identityRef``,
    and reads the workload cluster's keep marks through its kubeconfig Secret.
