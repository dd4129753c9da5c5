---
- name: Delete a cluster
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'localhost', module='cluster_teardown') }}"
  gather_facts: false
  # before_delete_tasks run on the play's host, and need this setting.
  connection: local
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  roles:
    - clusterops.teardown.teardown
