---
- name: Purge the cluster, or preview that
  clusterops.teardown.cluster_purge:
  module_defaults:
    clusterops.teardown.cluster_purge: "{{ lookup('clusterops.teardown.variables', 'cluster_purge') }}"
  delegate_to: localhost
  environment:
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
    clusterops_summary_follows: true  # noqa: var-naming[no-role-prefix]
  register: purge_result
  failed_when: false  # the report role fails the play with a shorter message

- name: Show and publish the report
  ansible.builtin.import_role:
    name: clusterops.teardown.report
  vars:
    report_result: "{{ purge_result }}"
