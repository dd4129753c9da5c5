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

- name: Refuse a name that your tasks would misread
  ansible.builtin.fail:
    msg: >-
      Ansible has read the {{ item }} that AWX passed as {{ lookup('ansible.builtin.vars', item) | to_json }},
      so before_delete_tasks could act on another cluster. Nothing was changed. Delete this cluster from the command line.
  loop: >-
    {{ lookup('clusterops.teardown.variables', 'cluster_teardown') | dict2items
       | selectattr('key', 'in', ['cluster_name', 'cluster_namespace', 'cluster_id'])
       | selectattr('value', 'string') | selectattr('value') | map(attribute='key') | list if awx_job_id is defined else [] }}
  when: lookup('ansible.builtin.vars', item) is not string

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

- name: Note that they have run, for a teardown role that follows
  ansible.builtin.set_fact:
    before_delete_done_for: "{{ [cluster_name | default(''), cluster_namespace | default(''), before_delete_tasks] }}"
