"""A real OpenStack control plane on loopback. docs/lab.md says what is real and what is not."""
