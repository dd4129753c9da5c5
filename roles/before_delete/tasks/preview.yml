---
# Check for a required plan here. The preview below passes without one, and the user's tasks would then run.
- name: Refuse a run that lacks its approved plan
  ansible.builtin.fail:
    msg: >-
      There is no approved_plan, or it is empty, and this run needs one. Nothing was changed.
      Preview with --check and plan_path, then give that file as approved_plan.
  when:
    - not ansible_check_mode
    - approved_plan | default('', true) | length == 0
    - approved_plan is defined or require_approved_plan | default(false, true) | bool or plan_path | default('', true) | length > 0
  register: before_delete_plan_check

- name: Preview the teardown
  clusterops.teardown.cluster_teardown:
  module_defaults:
    clusterops.teardown.cluster_teardown: >-
      {{ lookup('clusterops.teardown.variables', 'cluster_teardown') | combine({'report_path': '', 'plan_path': ''}) }}
  delegate_to: localhost
  environment:
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  check_mode: true
  diff: false
  register: before_delete_preview
  changed_when: false
  failed_when: before_delete_preview.report is not defined
