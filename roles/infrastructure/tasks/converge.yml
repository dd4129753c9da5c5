---
- name: Create what the cluster lacks
  clusterops.teardown.cluster_infrastructure:
    inventory_path: "{{ inventory_path | default('./', true) }}"
    drained_node_id: "{{ infrastructure_drained_node_id | default('') }}"
  module_defaults:
    clusterops.teardown.cluster_infrastructure: "{{ lookup('clusterops.teardown.variables', 'cluster_infrastructure') }}"
  vars:
    clusterops_summary_follows: true  # noqa: var-naming[no-role-prefix]
  register: infrastructure_result
  # A failure here would print the whole result as JSON. The last task fails the play instead.
  failed_when: false

- name: Show the summary
  clusterops.teardown.show_summary:
    summary: "{{ infrastructure_result.summary | default([]) }}"
    failure: "{{ infrastructure_result.msg | default('') }}"
