---
- name: Create a cluster and add a node group
  hosts: localhost
  connection: local
  gather_facts: false
  module_defaults:
    group/clusterops.teardown.openstack:
      openstack_cloud: lab
  tasks:
    - name: Make two templates
      clusterops.teardown.magnum_cluster_template:
        name: "kubernetes-{{ item }}"
        image: lab-image
        flavor: small
        master_flavor: small
        external_network: public
        labels:
          kube_tag: "{{ item }}"
      loop: [v1, v2]

    - name: Create the cluster
      clusterops.teardown.magnum_cluster:
        cluster_name: prod
        magnum_template: kubernetes-v1
        node_count: 1

    - name: Add a node group
      clusterops.teardown.magnum_nodegroup:
        cluster_name: prod
        name: extra
        node_count: 2
