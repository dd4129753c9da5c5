---
- name: Delete a cluster
  hosts: localhost
  connection: local
  gather_facts: false
  environment:
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    # The teardown logs in to every provider before it changes anything. Only your own tasks need an earlier check.
    - name: Check credentials, then run your own tasks
      ansible.builtin.include_role:
        name: clusterops.teardown.before_delete
      when: before_delete_tasks | default('', true) | length > 0

    - name: Tear down
      ansible.builtin.import_role:
        name: clusterops.teardown.teardown

    - name: Report
      ansible.builtin.import_role:
        name: clusterops.teardown.report
