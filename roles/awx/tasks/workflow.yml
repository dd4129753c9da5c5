---
- name: Add the delete workflow
  awx.awx.workflow_job_template:
    name: "{{ awx_prefix }}: delete"
    description: Previews a delete, waits for approval, and deletes just what the preview showed.
    organization: "{{ awx_organization }}"
    allow_simultaneous: true
    survey_enabled: true
    survey_spec:
      name: ""
      description: ""
      spec: "{{ awx_delete_questions | map('extract', awx_questions) | list }}"

# Created in reverse order, because a workflow node can link only to a node that exists.
- name: Add its nodes
  awx.awx.workflow_job_template_node:
    identifier: "{{ item.identifier }}"
    workflow_job_template: "{{ awx_prefix }}: delete"
    organization: "{{ awx_organization }}"
    lookup_organization: "{{ awx_organization }}"
    unified_job_template: "{{ awx_prefix ~ ': ' ~ item.template if item.template is defined else omit }}"
    approval_node: "{{ item.approval | default(omit) }}"
    success_nodes: "{{ item.then | default(omit) }}"
  loop:
    - {identifier: delete, template: delete an approved plan}
    - identifier: approve
      approval:
        name: "{{ awx_prefix }}: approve the delete"
        description: Read the plan at the end of the preview job's output.
        timeout: "{{ awx_approval_hours | int * 3600 }}"
      then: [delete]
    - {identifier: preview, template: preview a delete, then: [approve]}
  loop_control:
    label: "{{ item.identifier }}"
