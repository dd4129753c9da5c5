---
- name: Preview the teardown
  clusterops.teardown.cluster_teardown:
  module_defaults:
    clusterops.teardown.cluster_teardown: >-
      {{ lookup('clusterops.teardown.variables', 'cluster_teardown') | combine({'report_path': '', 'plan_path': ''}) }}
  check_mode: true
  diff: false
  register: before_delete_preview
  changed_when: false
  failed_when: before_delete_preview.report is not defined

- name: Find the task files
  ansible.builtin.set_fact:
    before_delete_files: >-
      {{ ([before_delete_tasks] | flatten | map('string') | join(',')).splitlines() | join(',') | split(',')
         | map('trim') | select | map('expanduser') | map('realpath') | list }}

- name: Check that the task files exist
  ansible.builtin.fail:
    msg: >-
      before_delete_tasks names {{ before_delete_files | reject('file') | join(', ') }}, which is not a file.
      Nothing was changed. Give the path of a file of tasks.
  when: before_delete_files | reject('file') | list | length > 0

- name: Run the task files
  ansible.builtin.include_tasks: "{{ before_delete_file }}"
  loop: "{{ before_delete_files }}"
  loop_control:
    loop_var: before_delete_file
