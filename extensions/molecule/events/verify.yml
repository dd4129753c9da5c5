---
- name: The teardown ends by itself
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/lab.yml]
  module_defaults:
    ansible.builtin.uri:
      ca_path: "{{ lab_ca_cert }}"
      headers: "{{ lab_login }}"
  tasks:
    # A watch sends nothing until the Event exists. The server ends it after timeoutSeconds.
    - name: Wait for its result
      ansible.builtin.uri:
        url: "{{ events_url }},reason=TeardownComplete&watch=true&timeoutSeconds=5"
        return_content: true
      register: seen
      until: "'TeardownComplete' in seen.content"
      retries: 100
      delay: 0

    - name: See that the Cluster is gone
      ansible.builtin.uri:
        url: "{{ cluster_url }}"
        status_code: 404
