---
namespace: clusterops
name: teardown
version: 1.0.0
readme: README.md
authors:
  - The clusterops.teardown maintainers
description: Create and safely tear down Kubernetes clusters' resources on OpenStack, Cloud DNS, vSphere and Cluster API
license:
  - GPL-3.0-or-later
tags: [cloud, infrastructure, kubernetes, openstack, vmware, dns]
repository: https://example.org/clusterops/teardown
build_ignore:
  - .*
  - build
  - collections
  - extensions/molecule
  - Makefile
  - playbooks/collections
  - pyproject.toml
  - tests
  - "*/__pycache__"
