---
- name: Create a cluster
  ansible.builtin.import_playbook: ../../../playbooks/create_cluster.yml
  vars:
    cluster_name: elm
    vcenter_datacenter: DC0
    image: ubuntu
    flavor: 2x4
    master_count: 1
    node_count: 2
    inventory_path: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/elm-inventory.yml"
