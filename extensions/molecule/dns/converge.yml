---
- name: Publish a cluster's records on both back ends
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/lab.yml]
  roles:
    - role: clusterops.teardown.cluster_dns
      vars:
        cluster_dns_api_addresses: [192.0.2.1]
        cluster_dns_bastion_addresses: [null, ""]
        cluster_dns_records:
          - host: "*.apps"
            targets: [192.0.2.2]
