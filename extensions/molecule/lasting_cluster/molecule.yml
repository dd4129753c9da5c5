---
# tests/integration/create/test_playbooks.py runs this, and checks what cloud_state.py saved after each step.
provisioner:
  name: ansible
  inventory:
    host_vars:
      localhost:
        cluster_name: prod
        image: lab-image
        flavor: small
        external_network: public
        wait_for_ssh: false  # the lab's servers boot no guest
        master_count: 3
        master_availability_zones: [nova, zone-b]
        node_count: 0
        resource_tags:
          team: payments
        node_groups:
          - name: db
            count: "{{ db_count }}"
            availability_zones: [nova, zone-b]
            data_volumes:
              - name: data
                size: 1
scenario:
  test_sequence:
    - create
    - converge
    - destroy
