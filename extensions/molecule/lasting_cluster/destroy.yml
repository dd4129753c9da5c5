---
- name: Delete the cluster
  ansible.builtin.import_playbook: ../../../playbooks/molecule_destroy.yml

- name: Delete it again
  ansible.builtin.import_playbook: ../../../playbooks/molecule_destroy.yml

- name: Check the step
  hosts: localhost
  gather_facts: false
  tasks:
    - name: The second run changed nothing
      ansible.builtin.assert:
        that: teardown_result is not changed
