---
# tests/integration/create/test_playbooks.py runs this for each CLUSTER_VARIANT, and compares the project before and after.
scenario:
  test_sequence:
    - converge
    - idempotence
    - side_effect
    - verify
