---
- name: Delete the cluster
  ansible.builtin.import_playbook: ../../../playbooks/delete_cluster.yml
  vars:
    cluster_name: elm

- name: Look again
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Preview a second teardown
      clusterops.teardown.cluster_teardown:
        cluster_name: elm
      check_mode: true
      register: second

    - name: Nothing of the cluster is left
      ansible.builtin.assert:
        that: second.report.resources == []
