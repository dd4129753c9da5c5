"""The inventory groups that tell a playbook whether the clusters were listed."""

CLUSTERS = "clusters"
# Ansible only warns of an inventory source that fails. This empty group lets a playbook fail on it.
LISTING_FAILED = "clusters_listing_failed"
