---
- name: Find clusters
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'localhost', module='cluster_info') }}"
  connection: local
  gather_facts: false
  environment:
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: List the clusters
      clusterops.teardown.cluster_info:
      module_defaults:
        clusterops.teardown.cluster_info: "{{ lookup('clusterops.teardown.variables', 'cluster_info') }}"
      vars:
        clusterops_summary_follows: true
      register: fleet_result
      failed_when: false  # the report role fails the play with a shorter message

    - name: Report
      ansible.builtin.import_role:
        name: clusterops.teardown.report
      vars:
        report_result: "{{ fleet_result }}"
