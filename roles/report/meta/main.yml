---
galaxy_info:
  author: The clusterops.teardown maintainers
  description: Prints a run's summary, and fails the play if the run is incomplete
  license: GPL-3.0-or-later
  min_ansible_version: "2.17"
dependencies: []
