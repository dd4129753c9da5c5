---
- name: Add the workflows
  awx.awx.workflow_job_template:
    name: "{{ awx_prefix }}: {{ item.name }}"
    description: "{{ item.description }}"
    organization: "{{ awx_organization }}"
    allow_simultaneous: true
    ask_variables_on_launch: false
    survey_enabled: true
    survey_spec: "{{ awx_survey }}"
    notification_templates_approvals: "{{ awx_notification_names or omit }}"
  vars:
    awx_asked: "{{ item.questions }}"
  loop: "{{ awx_workflows }}"
  loop_control:
    label: "{{ item.name }}"

- name: Add their nodes
  awx.awx.workflow_job_template_node:
    identifier: "{{ item.1 }}"
    workflow_job_template: "{{ awx_prefix }}: {{ item.0 }}"
    organization: "{{ awx_organization }}"
    lookup_organization: "{{ awx_organization }}"
    unified_job_template: "{{ omit if item.1 == 'approve' else awx_prefix ~ ': ' ~ awx_node_templates[item.1] }}"
    approval_node: "{{ awx_approval if item.1 == 'approve' else omit }}"
  vars:
    awx_node_templates:
      preview: preview a {{ item.0 }}
      delete: "{{ item.0 }} an approved plan"
    awx_approval:
      name: "{{ awx_prefix }}: approve the {{ item.0 }}"
      description: Read the plan at the end of the preview job's output.
      timeout: "{{ awx_approval_hours | int * 3600 }}"
  loop: "{{ awx_workflows | map(attribute='name') | product(['preview', 'approve', 'delete']) | map('list') | list }}"
  loop_control:
    label: "{{ item.0 }}: {{ item.1 }}"

# A task of its own: given approval_node and success_nodes together, awx.awx sends the link to a URL that does not exist.
- name: Link the nodes
  awx.awx.workflow_job_template_node:
    identifier: "{{ item.1 }}"
    workflow_job_template: "{{ awx_prefix }}: {{ item.0 }}"
    organization: "{{ awx_organization }}"
    success_nodes: ["{{ awx_next_nodes[item.1] }}"]
  vars:
    awx_next_nodes: {preview: approve, approve: delete}
  loop: "{{ awx_workflows | map(attribute='name') | product(['preview', 'approve']) | map('list') | list }}"
  loop_control:
    label: "{{ item.0 }}: {{ item.1 }}, then {{ awx_next_nodes[item.1] }}"
