---
galaxy_info:
  author: The clusterops.teardown maintainers
  description: Creates or resizes the cluster that the variables describe
  license: GPL-3.0-or-later
  min_ansible_version: "2.17"
dependencies: []
