---
- name: Scale down
  ansible.builtin.import_playbook: step.yml
  vars:
    db_count: 1

- name: Scale up
  ansible.builtin.import_playbook: step.yml
  vars:
    db_count: 2
