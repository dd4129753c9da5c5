---
- name: Refuse to drop a demand for approval
  ansible.builtin.fail:
    msg: >-
      approved_plan or require_approved_plan is set, but the reaper has no plan to approve. Nothing was changed.
      Unset it for this run, or use delete_cluster.yml.
  when: require_approved_plan | default(false, true) | bool or approved_plan | default('', true) | length > 0

- name: Reap the clusters that are due
  clusterops.teardown.cluster_reap:
  module_defaults:
    clusterops.teardown.cluster_reap: >-
      {{ lookup('clusterops.teardown.variables', 'cluster_reap') | combine(reap_only | default({})) }}
  register: reap_result
  failed_when: false  # the report role fails the play, in fewer words

- name: Report
  ansible.builtin.import_role:
    name: clusterops.teardown.report
  vars:
    report_result: "{{ reap_result }}"
