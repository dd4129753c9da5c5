---
# tests/integration/events/test_rulebook.py starts the rulebook and runs this. The plays do only what kubectl would.
scenario:
  test_sequence:
    - converge
    - side_effect
    - verify
