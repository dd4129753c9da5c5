---
requires_ansible: ">=2.17.0"
action_groups:
  openstack:
    - cluster_teardown
    - floating_ip_release
plugin_routing:
  modules:
    cluster_teardown: &shows_progress
      action_plugin: clusterops.teardown.progress
    floating_ip_release: *shows_progress
