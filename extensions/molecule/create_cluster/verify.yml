---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Preview another teardown
      clusterops.teardown.cluster_teardown:
        cluster_name: prod
      check_mode: true
      register: preview

    - name: Nothing of the cluster is left
      ansible.builtin.assert:
        that: preview.report.resources | length == 0
