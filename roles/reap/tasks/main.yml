---
- name: Reap the clusters that are due
  clusterops.teardown.cluster_reap:
  module_defaults:
    clusterops.teardown.cluster_reap: >-
      {{ lookup('clusterops.teardown.variables', 'cluster_reap', ignore=reap_host_variables if reap_only.cluster_keys is defined else [])
         | combine(reap_only | default({})) }}
  vars:
    # A host of the inventory plugin has these, and cluster_keys then narrows the run to that host's cluster.
    reap_host_variables: [cluster_name, cluster_namespace, cluster_id, cluster_maker, cluster_key]
    clusterops_summary_follows: true  # noqa: var-naming[no-role-prefix]
  register: reap_result
  failed_when: false  # the report role fails the play with a shorter message

- name: Show and publish the report
  ansible.builtin.import_role:
    name: clusterops.teardown.report
  vars:
    report_result: "{{ reap_result }}"
