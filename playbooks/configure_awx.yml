---
- name: Set up AWX
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'localhost') }}"
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: Apply the templates, the workflow and the schedule
      ansible.builtin.import_role:
        name: clusterops.teardown.awx
