---
- name: Create the cluster
  ansible.builtin.import_playbook: step.yml
  vars:
    db_count: 2
