---
galaxy_info:
  author: The clusterops.teardown maintainers
  description: Deletes the clusters that have expired or grown too old
  license: GPL-3.0-or-later
  min_ansible_version: "2.17"
dependencies: []
