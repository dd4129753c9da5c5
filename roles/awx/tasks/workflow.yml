---
- name: Add the delete workflow
  awx.awx.workflow_job_template:
    name: "{{ awx_prefix }}: delete"
    description: Previews a delete, waits for approval, and deletes just what the preview showed.
    organization: "{{ awx_organization }}"
    allow_simultaneous: true
    ask_variables_on_launch: false
    survey_enabled: true
    survey_spec: "{{ awx_survey }}"
    notification_templates_approvals: "{{ awx_notification_names or omit }}"
  vars:
    awx_asked: "{{ awx_delete_questions }}"

- name: Add its nodes
  awx.awx.workflow_job_template_node:
    identifier: "{{ item.identifier }}"
    workflow_job_template: "{{ awx_prefix }}: delete"
    organization: "{{ awx_organization }}"
    lookup_organization: "{{ awx_organization }}"
    unified_job_template: "{{ awx_prefix ~ ': ' ~ item.template if item.template is defined else omit }}"
    approval_node: "{{ item.approval | default(omit) }}"
  loop:
    - {identifier: preview, template: preview a delete}
    - identifier: approve
      approval:
        name: "{{ awx_prefix }}: approve the delete"
        description: Read the plan at the end of the preview job's output.
        timeout: "{{ awx_approval_hours | int * 3600 }}"
    - {identifier: delete, template: delete an approved plan}
  loop_control:
    label: "{{ item.identifier }}"

# A task of its own: given approval_node and success_nodes together, awx.awx sends the link to a URL that does not exist.
- name: Link the nodes
  awx.awx.workflow_job_template_node:
    identifier: "{{ item.identifier }}"
    workflow_job_template: "{{ awx_prefix }}: delete"
    organization: "{{ awx_organization }}"
    success_nodes: ["{{ item.then }}"]
  loop:
    - {identifier: preview, then: approve}
    - {identifier: approve, then: delete}
  loop_control:
    label: "{{ item.identifier }}, then {{ item.then }}"
