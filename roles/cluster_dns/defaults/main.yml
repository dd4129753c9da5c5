---
cluster_dns_state: present
