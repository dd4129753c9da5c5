---
# A list that is not defined is left out: with state absent, an empty one means "remove nothing".
- name: Check, publish or remove the cluster's DNS records
  clusterops.teardown.dns_cluster_records:
    state: "{{ cluster_dns_state }}"
    api_addresses: >-
      {{ [cluster_dns_api_addresses] | flatten | select | list if cluster_dns_api_addresses is defined else omit }}
    internal_addresses: >-
      {{ [cluster_dns_internal_addresses] | flatten | select | list
         if cluster_dns_internal_addresses is defined else omit }}
    bastion_addresses: >-
      {{ [cluster_dns_bastion_addresses] | flatten | select | list
         if cluster_dns_bastion_addresses is defined else omit }}
    records: "{{ cluster_dns_records | default(omit) }}"
  module_defaults:
    # A play's own variable called `records`, for example, is not meant for this role.
    clusterops.teardown.dns_cluster_records: >-
      {{ lookup('clusterops.teardown.variables', 'dns_cluster_records') | dict2items
         | rejectattr('key', 'in', ['records', 'api_addresses', 'internal_addresses', 'bastion_addresses'])
         | items2dict }}
  vars:
    clusterops_summary_follows: true  # noqa: var-naming[no-role-prefix]
  register: cluster_dns_result
  # A failure here would print the whole report as JSON. The next task fails the play instead.
  failed_when: false

- name: Show the summary
  clusterops.teardown.show_summary:
    summary: "{{ cluster_dns_result.summary | default([]) }}"
    failure: "{{ cluster_dns_result.msg | default('') }}"
  when: cluster_dns_result.summary is defined or cluster_dns_result.msg is defined
