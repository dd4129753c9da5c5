---
- name: Add the job templates
  awx.awx.job_template:
    name: "{{ awx_prefix }}: {{ item.name }}"
    description: "{{ item.description }}"
    organization: "{{ awx_organization }}"
    project: "{{ awx_prefix }}"
    playbook: "playbooks/{{ item.playbook }}"
    inventory: "{{ awx_prefix }}: {{ item.inventory | default('no hosts') }}"
    credentials: "{{ awx_credential_names }}"
    execution_environment: "{{ awx_prefix }}"
    job_type: "{{ item.job_type | default('run') }}"
    job_slice_count: "{{ item.slices | default(1) }}"
    allow_simultaneous: "{{ not item.one_at_a_time | default(false) }}"
    timeout: "{{ awx_timeout | int * item.rounds | default(1) | int }}"
    ask_variables_on_launch: false
    extra_vars: >-
      {{ awx_job_variables | dict2items | rejectattr('key', 'in', item.refuses | default([])) | items2dict
         | combine(item.variables | default({})) }}
    survey_enabled: "{{ item.questions is defined }}"
    survey_spec: "{{ awx_survey if item.questions is defined else omit }}"
    notification_templates_error: "{{ awx_notification_names if awx_notification_names and item.notifies is defined else omit }}"
  vars:
    awx_asked: "{{ item.questions | default([]) }}"
  loop: "{{ awx_wanted_templates }}"
  loop_control:
    label: "{{ item.name }}"

- name: Schedule the reaper
  awx.awx.schedule:
    name: "{{ awx_prefix }}: reap"
    organization: "{{ awx_organization }}"
    unified_job_template: "{{ awx_prefix }}: reap"
    rrule: "{{ awx_reap_rrule }}"
    extra_data: {reap: "{{ awx_reap | bool | ternary('true', 'false') }}"}
