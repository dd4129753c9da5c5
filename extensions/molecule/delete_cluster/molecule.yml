---
# tests/integration/teardown/test_as_installed.py builds the cluster, then runs this.
scenario:
  test_sequence:
    - converge
    - idempotence
    - verify
