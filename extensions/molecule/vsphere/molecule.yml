---
# tests/integration/vsphere/test_playbooks.py runs this, with the lab vCenter in the variables that AWX sets.
scenario:
  test_sequence:
    - converge
    - idempotence
    - verify
