---
galaxy_info:
  author: The clusterops.teardown maintainers
  description: Checks the credentials of every provider in use
  license: GPL-3.0-or-later
  min_ansible_version: "2.17"
dependencies: []
