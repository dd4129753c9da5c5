---
- name: Reap clusters
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'localhost', module='cluster_reap') }}"
  connection: local
  gather_facts: false
  environment:
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: Reap
      ansible.builtin.import_role:
        name: clusterops.teardown.reap
