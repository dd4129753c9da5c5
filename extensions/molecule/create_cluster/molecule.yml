---
# tests/integration/create/test_playbooks.py runs this for each CLUSTER_VARIANT, and compares the project before and after.
provisioner:
  name: ansible
  inventory:
    host_vars:
      localhost:
        image: lab-image
        flavor: small
        external_network: public
        wait_for_ssh: false  # the lab's servers boot no guest
        cluster_template: "{{ cluster_variants[lookup('ansible.builtin.env', 'CLUSTER_VARIANT', default='load_balancer')] }}"
        cluster_variants:
          load_balancer: {}
          no_load_balancer:
            master_lb_enabled: false
            node_count: 0
          own_network:
            fixed_network: mine
            node_count: 0
scenario:
  test_sequence:
    - create
    - converge
    - destroy
