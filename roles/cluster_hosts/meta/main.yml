---
galaxy_info:
  author: The clusterops.teardown maintainers
  description: Adds a cluster's nodes to the running playbook, in Kubespray's groups
  license: GPL-3.0-or-later
  min_ansible_version: "2.17"
dependencies: []
