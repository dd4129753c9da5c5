---
- name: Purge what a cluster's teardowns left
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'localhost', module='cluster_purge') }}"
  gather_facts: false
  connection: local
  roles:
    - clusterops.teardown.purge
