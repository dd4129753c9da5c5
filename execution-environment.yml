---
# Jobs run the project's copy of the collection. The image's copy brings the Python libraries and the inventory plugin.
version: 3
images:
  base_image:
    name: almalinux:9
dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    package_pip: ansible-core>=2.19,<2.20
  ansible_runner:
    package_pip: ansible-runner
  system:
    - git-core
  galaxy:
    collections:
      - {name: ./collection, type: dir}
additional_build_files:
  - {src: galaxy.yml, dest: collection}
  - {src: README.md, dest: collection}
  - {src: requirements.txt, dest: collection}
  - {src: meta, dest: collection/meta}
  - {src: plugins, dest: collection/plugins}
  - {src: roles, dest: collection/roles}
  - {src: playbooks/*.yml, dest: collection/playbooks}
