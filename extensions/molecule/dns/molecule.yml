---
# tests/integration/dns/test_playbooks.py runs this, with the lab's variables as JSON in DNS_LAB.
scenario:
  test_sequence:
    - converge
    - idempotence
    - verify
