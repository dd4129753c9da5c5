---
- name: Create the cluster
  ansible.builtin.import_playbook: ../../../playbooks/create_cluster.yml
  vars:
    cluster_name: prod
    image: lab-image
    flavor: small
    external_network: public
    inventory_path: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/"
    cluster_template: "{{ cluster_variants[lookup('ansible.builtin.env', 'CLUSTER_VARIANT', default='load_balancer')] }}"
    cluster_variants:
      load_balancer: {}
      no_load_balancer:
        master_lb_enabled: false
        node_count: 0
      own_network:
        fixed_network: mine
        node_count: 0
