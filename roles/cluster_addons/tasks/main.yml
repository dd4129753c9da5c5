---
- name: Install each add-on
  clusterops.teardown.cluster_addon:
  module_defaults:
    # Take add-on options only from the list entry. A play variable called `name` or `version` may mean anything.
    clusterops.teardown.cluster_addon: >-
      {{ lookup('clusterops.teardown.variables', 'cluster_addon')
         | dict2items | selectattr('key', 'match', cluster_addons_shared) | items2dict
         | combine({'cluster_name': cluster_addons_cluster} if cluster_addons_cluster | default('') else {})
         | combine(cluster_addons_entry if cluster_addons_entry is mapping else {'name': cluster_addons_entry}) }}
  vars:
    cluster_addons_shared: management_.*|teardown_.*|cluster_name|cluster_namespace
    cluster_addons_given: "{{ [addons | default([], true)] | flatten }}"
  loop: >-
    {{ (cluster_addons_given | reject('mapping') | join(',')).splitlines() | join(',') | split(',')
       | map('trim') | select | list + cluster_addons_given | select('mapping') | list }}
  loop_control:
    loop_var: cluster_addons_entry
    label: "{{ cluster_addons_entry.name | default('cluster-autoscaler') if cluster_addons_entry is mapping else cluster_addons_entry }}"
