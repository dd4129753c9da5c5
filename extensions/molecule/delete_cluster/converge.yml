---
- name: Delete the cluster
  ansible.builtin.import_playbook: ../../../playbooks/delete_cluster.yml
