---
- name: Add each node
  ansible.builtin.add_host:
    name: "{{ cluster_hosts_entry.name }}"
    groups: "{{ cluster_hosts_entry.groups }}"
  module_defaults:
    ansible.builtin.add_host: "{{ cluster_hosts_entry.vars }}"
  # Ansible runs add_host for the play's first host only, so that one adds the other hosts' nodes too.
  loop: >-
    {{ cluster_hosts_entries if cluster_hosts_entries is defined
       else ansible_play_batch | map('extract', hostvars) | selectattr('infrastructure_result.inventory_hosts', 'defined')
            | map(attribute='infrastructure_result.inventory_hosts') | flatten }}
  loop_control:
    loop_var: cluster_hosts_entry
    label: "{{ cluster_hosts_entry.name }}"
  changed_when: false
