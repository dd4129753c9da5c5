---
- name: Check the cluster, then delete it
  hosts: localhost
  connection: local
  gather_facts: false
  module_defaults:
    group/clusterops.teardown.openstack:
      openstack_cloud: lab
  tasks:
    - name: Read the cluster
      clusterops.teardown.magnum_cluster_info:
        cluster_name: prod
      register: info

    - name: It has the new size and version
      ansible.builtin.assert:
        that:
          - info.clusters[0].status == 'UPDATE_COMPLETE'
          - info.clusters[0].coe_version == 'v2'
          - "sizes == {'default-master': 1, 'default-worker': 3, 'extra': 2}"
      vars:
        sizes: "{{ info.clusters[0].nodegroups | items2dict(key_name='name', value_name='node_count') }}"

    - name: Delete it, twice
      clusterops.teardown.magnum_cluster:
        cluster_name: prod
        state: absent
      loop: [first, second]
      register: deletes

    - name: Only the first run changed anything
      ansible.builtin.assert:
        that: deletes.results | map(attribute='changed') | list == [true, false]
