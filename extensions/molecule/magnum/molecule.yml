---
# tests/integration/magnum/test_playbooks.py runs this, with a project of the lab as the cloud `lab`.
scenario:
  test_sequence:
    - converge
    - idempotence
    - side_effect
    - verify
