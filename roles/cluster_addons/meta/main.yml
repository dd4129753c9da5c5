---
galaxy_info:
  author: The clusterops.teardown maintainers
  description: Makes the add-ons of a cluster in its Cluster API management cluster
  license: GPL-3.0-or-later
  min_ansible_version: "2.17"
dependencies: []
