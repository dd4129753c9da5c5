---
- name: Delete the cluster
  ansible.builtin.import_playbook: ../../../playbooks/molecule_destroy.yml
