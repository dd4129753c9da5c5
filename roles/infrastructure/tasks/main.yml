---
- name: Create what the cluster lacks
  clusterops.teardown.cluster_infrastructure:
    inventory_path: "{{ inventory_path | default('./', true) }}"
  module_defaults:
    clusterops.teardown.cluster_infrastructure: "{{ lookup('clusterops.teardown.variables', 'cluster_infrastructure') }}"
  register: infrastructure_result
  # A failure here would print the whole result as JSON. The last task fails the play instead.
  failed_when: false

- name: Show the summary
  ansible.builtin.debug:
    msg: "{{ infrastructure_result.summary }}"
  when: infrastructure_result.summary is defined

- name: Fail if the run was refused or is incomplete
  ansible.builtin.fail:
    msg: "{{ infrastructure_result.msg }}"
  when: infrastructure_result.msg is defined
