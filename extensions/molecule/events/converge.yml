---
- name: Opt the Cluster in
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/lab.yml]
  module_defaults:
    ansible.builtin.uri:
      ca_path: "{{ lab_ca_cert }}"
      headers: "{{ lab_login }}"
  tasks:
    - name: Label it
      ansible.builtin.uri:
        url: "{{ cluster_url }}"
        method: PATCH
        headers: "{{ lab_login | combine({'Content-Type': 'application/merge-patch+json'}) }}"
        body_format: json
        body: {metadata: {labels: {clusterops.io/teardown: "true"}}}

    # A watch sends nothing until the Event exists. The server ends it after timeoutSeconds.
    - name: Wait for the first save
      ansible.builtin.uri:
        url: "{{ events_url }},reason=RetainedSaved&watch=true&timeoutSeconds=5"
        return_content: true
      register: seen
      until: "'RetainedSaved' in seen.content"
      retries: 100
      delay: 0
