---
cluster_dns_state: present
cluster_dns_api_addresses: []
cluster_dns_internal_addresses: []
cluster_dns_bastion_addresses: []
cluster_dns_records: []
