---
- name: Remove one add-on, then the cluster
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/lab.yml]
  tasks:
    - name: Remove the resource set
      clusterops.teardown.cluster_addon:
        cluster_name: "{{ cluster_name }}"
        name: quota
        state: absent
      register: one
      failed_when: one.report.resources | map(attribute='kind') | list != ['addon_config_map', 'cluster_resource_set']

    - name: Delete the rest
      clusterops.teardown.cluster_teardown:
        cluster_name: "{{ cluster_name }}"
      register: rest
      failed_when: rest.report.resources | map(attribute='kind') | list != ['capi_cluster', 'helm_chart_proxy']
