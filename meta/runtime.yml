---
requires_ansible: ">=2.17.0"
action_groups:
  openstack:
    - cluster_info
    - cluster_infrastructure
    - cluster_purge
    - cluster_reap
    - cluster_reconcile
    - cluster_retain
    - cluster_teardown
    - creds_check
    - dns_cluster_records
    - floating_ip_release
    - magnum_cluster
    - magnum_cluster_info
    - magnum_cluster_template
    - magnum_cluster_template_info
    - magnum_nodegroup
  clouddns:
    - cluster_info
    - cluster_purge
    - cluster_reap
    - cluster_reconcile
    - cluster_retain
    - cluster_teardown
    - creds_check
    - dns_cluster_records
  vsphere:
    - cluster_info
    - cluster_infrastructure
    - cluster_purge
    - cluster_reap
    - cluster_reconcile
    - cluster_retain
    - cluster_teardown
    - creds_check
  kubernetes:
    - cluster_addon
    - cluster_info
    - cluster_purge
    - cluster_reap
    - cluster_reconcile
    - cluster_retain
    - cluster_teardown
    - creds_check
plugin_routing:
  modules:
    cluster_addon: &shows_progress
      action_plugin: clusterops.teardown.cluster_teardown
    cluster_info: *shows_progress
    cluster_infrastructure: *shows_progress
    cluster_purge: *shows_progress
    cluster_reap: *shows_progress
    cluster_reconcile: *shows_progress
    cluster_teardown: *shows_progress
    dns_cluster_records: *shows_progress
    floating_ip_release: *shows_progress
    magnum_cluster: *shows_progress
    magnum_cluster_template: *shows_progress
    magnum_nodegroup: *shows_progress
