"""The real ansible-rulebook, with the built collection and the RBAC that it ships."""
