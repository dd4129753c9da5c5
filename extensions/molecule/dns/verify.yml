---
- name: Remove the records by their marks
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/lab.yml]
  vars:
    cluster_dns_state: absent
  tasks:
    - name: Remove them
      ansible.builtin.include_role:
        name: clusterops.teardown.cluster_dns

    - name: Two records and two marks went on each back end
      ansible.builtin.assert:
        that: cluster_dns_result.report.summary.deleted == 8

    - name: Remove them again
      ansible.builtin.include_role:
        name: clusterops.teardown.cluster_dns

    - name: Nothing was left to do
      ansible.builtin.assert:
        that: cluster_dns_result is not changed
