---
- name: Tear down the cluster
  clusterops.teardown.cluster_teardown:
  module_defaults:
    clusterops.teardown.cluster_teardown: "{{ lookup('clusterops.teardown.variables', 'cluster_teardown') }}"
  register: teardown_result
  # A failure here would print the whole report as JSON. The report role fails the play instead.
  failed_when: false
