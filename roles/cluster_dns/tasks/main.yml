---
- name: Bring the cluster's DNS records to their state
  clusterops.teardown.dns_cluster_records:
    state: "{{ cluster_dns_state }}"
  module_defaults:
    clusterops.teardown.dns_cluster_records: >-
      {{ lookup('clusterops.teardown.variables', 'dns_cluster_records') | combine({
           'api_addresses': none if cluster_dns_api_addresses is none
             else [cluster_dns_api_addresses] | flatten | select | list,
           'internal_addresses': none if cluster_dns_internal_addresses is none
             else [cluster_dns_internal_addresses] | flatten | select | list,
           'bastion_addresses': none if cluster_dns_bastion_addresses is none
             else [cluster_dns_bastion_addresses] | flatten | select | list,
           'records': cluster_dns_records}) }}
  register: cluster_dns_result
