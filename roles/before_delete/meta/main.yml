---
galaxy_info:
  author: The clusterops.teardown maintainers
  description: Runs your own tasks, once it is clear that the teardown would start
  license: GPL-3.0-or-later
  min_ansible_version: "2.17"
dependencies: []
