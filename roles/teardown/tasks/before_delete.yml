---
- name: Check the variables, and replace an earlier run's report
  ansible.builtin.assert:
    that: lookup('clusterops.teardown.variables', 'cluster_teardown', not_started=teardown_waiting) is mapping
    quiet: true
  vars:
    teardown_waiting: before_delete_tasks, or the preview before them, did not finish. Nothing was deleted.

- name: Run before_delete_tasks, unless the play has just run them with the before_delete role
  ansible.builtin.include_role:
    name: clusterops.teardown.before_delete
  when: >-
    before_delete_done_for | default([])
    != [cluster_name | default(''), cluster_namespace | default(''), before_delete_tasks]

- name: Let the next teardown run before_delete_tasks again
  ansible.builtin.set_fact:
    before_delete_done_for: []  # noqa: var-naming[no-role-prefix]
