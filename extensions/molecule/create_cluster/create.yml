---
- name: Create the cluster
  ansible.builtin.import_playbook: ../../../playbooks/molecule_create.yml
