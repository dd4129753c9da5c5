---
- name: Add each node
  ansible.builtin.add_host:
    name: "{{ cluster_hosts_entry.name }}"
    groups: "{{ cluster_hosts_entry.groups }}"
  module_defaults:
    ansible.builtin.add_host: "{{ cluster_hosts_entry.vars }}"
  loop: "{{ cluster_hosts_entries | default(infrastructure_result.inventory_hosts) }}"
  loop_control:
    loop_var: cluster_hosts_entry
    label: "{{ cluster_hosts_entry.name }}"
  changed_when: false
