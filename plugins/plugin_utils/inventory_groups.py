"""The groups by which a playbook knows how the inventory plugin fared."""

CLUSTERS = "clusters"
# Ansible only warns of an inventory source that fails. This empty group lets a playbook fail on it.
LISTING_FAILED = "clusters_listing_failed"
