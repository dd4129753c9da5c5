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

    - name: Only the released address is left
      ansible.builtin.assert:
        that: preview.report.resources | map(attribute='outcome') | list == ['released']
