---
# tests/integration/teardown/test_as_installed.py runs this in a project that forbids deleting addresses.
provisioner:
  name: ansible
  inventory:
    host_vars:
      localhost:
        cluster_name: prod
        image: lab-image
        flavor: small
        external_network: public
        master_lb_enabled: false
        node_count: 0
        wait_for_ssh: false  # the lab's servers boot no guest
scenario:
  test_sequence:
    - create
    - converge
    - idempotence
    - verify
    - destroy
