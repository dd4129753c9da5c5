---
- name: Delete the Cluster
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/lab.yml]
  module_defaults:
    ansible.builtin.uri:
      ca_path: "{{ lab_ca_cert }}"
      headers: "{{ lab_login }}"
  tasks:
    - name: Delete it, and see that our finalizer holds it
      ansible.builtin.uri:
        url: "{{ cluster_url }}"
        method: DELETE
      register: deleted
      failed_when: "'clusterops.io/teardown' not in deleted.json.metadata.finalizers"
