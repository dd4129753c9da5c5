---
- name: Refuse before_remove_tasks, which this role does not run
  clusterops.teardown.show_summary:
    summary: []
    failure: Only the role create runs before_remove_tasks. Nothing was changed. Use that role, or create_cluster.yml.
  when: before_remove_tasks | default('', true) | length > 0

- name: Create or resize the infrastructure
  ansible.builtin.import_tasks: converge.yml
