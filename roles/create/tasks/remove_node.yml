---
- name: Check that the node is still to be removed
  clusterops.teardown.show_summary:
    summary: []
    failure: >-
      The cluster changed while its nodes were removed, and {{ before_remove_node.name }} is no longer one to remove.
      Run again.
  when: before_remove_node.id not in infrastructure_result.pending_removals | map(attribute='id')

# Ansible cannot take a host out of a group, so a node that goes joins none of Kubespray's. Later plays use those.
- name: Add the nodes to this run
  ansible.builtin.import_role:
    name: clusterops.teardown.cluster_hosts
  vars:
    create_departing: "{{ infrastructure_result.pending_removals | map(attribute='name') | list }}"
    cluster_hosts_entries: >-
      {{ infrastructure_result.inventory_hosts | rejectattr('name', 'in', create_departing) | list
         + infrastructure_result.inventory_hosts | selectattr('name', 'in', create_departing)
           | map('combine', {'groups': ['departing_nodes']}) | list }}

# This is outside the role's other blocks, whose ansible_connection would make delegate_to run on the controller.
- name: Run before_remove_tasks
  block:
    - name: Note that this host has begun the tasks
      ansible.builtin.set_fact:
        create_draining: "{{ [before_remove_node.name, before_remove_node.id] }}"

    - name: Run the task files for {{ before_remove_node.name }}
      ansible.builtin.include_tasks: "{{ before_remove_file }}"
      loop: "{{ query('clusterops.teardown.task_files', before_remove_tasks, variable='before_remove_tasks') }}"
      loop_control:
        loop_var: before_remove_file
      vars:
        before_remove_control_plane: >-
          {{ infrastructure_result.cluster.nodes | selectattr('group', 'eq', 'control-plane') | map(attribute='name')
             | reject('in', infrastructure_result.pending_removals | map(attribute='name') | list) | list }}

    - name: Note that this host has finished the tasks
      ansible.builtin.set_fact:
        create_draining: []

    # Several hosts of the play may name the same cluster. A failure on one of them must stop the others too.
    - name: Check that no other host has failed them
      clusterops.teardown.show_summary:
        summary: []
        failure: Another host of the play has not finished before_remove_tasks for {{ before_remove_node.name }}.
      when: >-
        [before_remove_node.name, before_remove_node.id]
        in ansible_play_hosts_all | map('extract', hostvars, 'create_draining') | select('defined') | list
  rescue:
    - name: Stop, and keep the nodes
      clusterops.teardown.show_summary:
        summary: []
        failure: >-
          before_remove_tasks failed for {{ before_remove_node.name }}. These nodes were not removed:
          {{ infrastructure_result.pending_removals | map(attribute='name') | join(', ') }}.
          Correct the failure above, then run again.

- name: Delete the node from the controller
  throttle: 1
  delegate_to: localhost
  environment:
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  block:
    - name: Keep the result so far
      ansible.builtin.set_fact:
        create_so_far: "{{ infrastructure_result }}"

    - name: Delete the node
      ansible.builtin.import_role:
        name: clusterops.teardown.infrastructure
        tasks_from: converge.yml
      vars:
        infrastructure_drained_node_id: "{{ before_remove_node.id }}"

    - name: Add the earlier changes to the result  # noqa: var-naming[no-role-prefix]
      ansible.builtin.set_fact:
        infrastructure_result: >-
          {{ infrastructure_result | combine({
               'changed': create_so_far.changed or infrastructure_result.changed,
               'changes': create_so_far.changes + infrastructure_result.changes,
               'removed': create_so_far.removed + infrastructure_result.removed}) }}

    # The cloud may give the address to another machine, which a later play on all hosts must not reach.
    - name: Forget the node's address
      ansible.builtin.add_host:
        name: "{{ before_remove_node.name }}"
        groups: departing_nodes
        ansible_host: "{{ before_remove_node.name }}.invalid"
      changed_when: false
      when: before_remove_node.id not in infrastructure_result.cluster.nodes | map(attribute='id')
