---
galaxy_info:
  author: The clusterops.teardown maintainers
  description: Sets up the job templates, the approval workflow and the schedule in AWX
  license: GPL-3.0-or-later
  min_ansible_version: "2.17"
dependencies: []
