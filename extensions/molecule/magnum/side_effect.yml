---
- name: Resize and upgrade
  hosts: localhost
  connection: local
  gather_facts: false
  module_defaults:
    group/clusterops.teardown.openstack:
      openstack_cloud: lab
  tasks:
    - name: Resize and upgrade, twice
      clusterops.teardown.magnum_cluster:
        cluster_name: prod
        magnum_template: kubernetes-v2
        node_count: 3
      loop: [first, second]
      diff: true
      register: updates

    - name: Only the first run changed anything
      ansible.builtin.assert:
        that: updates.results | map(attribute='changed') | list == [true, false]
