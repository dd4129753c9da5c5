---
# tests/integration/kubernetes/test_playbooks.py runs this, with the lab in AWX's K8S_AUTH_ variables.
scenario:
  test_sequence:
    - converge
    - idempotence
    - side_effect
    - verify
