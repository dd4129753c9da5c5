---
- name: Nothing is left to delete
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/lab.yml]
  tasks:
    - name: Delete the cluster again
      clusterops.teardown.cluster_teardown:
        cluster_name: "{{ cluster_name }}"
      register: again
      failed_when: again is changed or not again.report.complete
