---
# The image that runs the rulebooks: ansible-builder build -f decision-environment.yml -t <your tag>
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
  python:
    - ansible-rulebook>=1.3,<2
  system:
    - java-17-openjdk-headless
  galaxy:
    collections:
      - {name: ./collection, type: dir}
additional_build_files:
  - {src: galaxy.yml, dest: collection}
  - {src: README.md, dest: collection}
  - {src: requirements.txt, dest: collection}
  - {src: extensions/eda, dest: collection/extensions/eda}
  - {src: meta, dest: collection/meta}
  - {src: plugins, dest: collection/plugins}
  - {src: roles, dest: collection/roles}
  - {src: playbooks/*.yml, dest: collection/playbooks}
additional_build_steps:
  append_final:
    - ENV JAVA_HOME=/usr/lib/jvm/jre-17-openjdk
