---
- name: Build the cluster with db_count nodes in the group db
  ansible.builtin.import_playbook: ../../../playbooks/molecule_create.yml

- name: Build it again
  ansible.builtin.import_playbook: ../../../playbooks/molecule_create.yml

- name: Check the step
  hosts: localhost
  gather_facts: false
  tasks:
    - name: The second run changed nothing
      ansible.builtin.assert:
        that: infrastructure_result is not changed

    - name: Save the cloud's state, as another client sees it
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", "{{ playbook_dir }}/cloud_state.py"]
      changed_when: false
