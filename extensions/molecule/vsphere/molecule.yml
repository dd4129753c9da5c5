---
# tests/integration/vsphere/test_playbooks.py runs this, with the lab vCenter in the variables that AWX sets.
provisioner:
  name: ansible
  inventory:
    host_vars:
      localhost:
        cluster_name: elm
        vcenter_datacenter: DC0
        image: ubuntu
        flavor: 2x4
        node_count: 2
        wait_for_ssh: false  # the simulator's VMs boot no guest
scenario:
  test_sequence:
    - create
    - converge
    - destroy
