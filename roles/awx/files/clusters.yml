---
# The inventory source's credential says where to look.
plugin: clusterops.teardown.clusters
