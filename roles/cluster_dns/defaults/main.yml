---
cluster_dns_state: present
# Not an empty list, which with state absent means "remove nothing".
cluster_dns_api_addresses: null
cluster_dns_internal_addresses: null
cluster_dns_bastion_addresses: null
cluster_dns_records: null
