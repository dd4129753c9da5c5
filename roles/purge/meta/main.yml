---
galaxy_info:
  author: The clusterops.teardown maintainers
  description: Deletes what earlier teardowns of one cluster retained or released
  license: GPL-3.0-or-later
  min_ansible_version: "2.17"
dependencies: []
