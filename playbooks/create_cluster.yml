---
- name: Create a cluster
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'localhost') }}"
  gather_facts: false
  roles:
    - clusterops.teardown.create
