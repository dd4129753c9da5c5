---
- name: Add the credential types
  awx.awx.credential_type:
    name: "{{ item.name }}"
    description: "{{ item.description }}"
    kind: cloud
    inputs:
      fields: [{id: content, label: "{{ item.label }}", type: string, secret: true, multiline: true}]
      required: [content]
    injectors:
      file: {template: !unsafe "{{ content }}"}
      env: "{{ {item.variable: awx_file_name} }}"
  vars:
    awx_file_name: !unsafe "{{ tower.filename }}"
  loop: "{{ awx_credential_types }}"
  loop_control:
    label: "{{ item.name }}"

- name: Add the execution environment
  awx.awx.execution_environment:
    name: "{{ awx_prefix }}"
    organization: "{{ awx_organization }}"
    image: "{{ awx_image }}"
    credential: "{{ awx_registry_credential or omit }}"

- name: Add the project, and update it to the branch's newest commit
  awx.awx.project:
    name: "{{ awx_prefix }}"
    organization: "{{ awx_organization }}"
    scm_type: git
    scm_url: "{{ awx_scm_url }}"
    scm_branch: "{{ awx_scm_branch }}"
    credential: "{{ awx_scm_credential or omit }}"
    default_environment: "{{ awx_prefix }}"
    update_project: true
    wait: true  # a template can name only a playbook that AWX has seen

- name: Add the inventories
  awx.awx.inventory:
    name: "{{ awx_prefix }}: {{ item }}"
    organization: "{{ awx_organization }}"
  loop: "{{ ['no hosts'] + (['clusters'] if awx_inventory_credential else []) }}"

- name: Fill the inventory of clusters from the cloud
  awx.awx.inventory_source:
    name: "{{ awx_prefix }}: clusters"
    inventory: "{{ awx_prefix }}: clusters"
    organization: "{{ awx_organization }}"
    source: scm
    source_project: "{{ awx_prefix }}"
    source_path: roles/awx/files/clusters.yml
    credential: "{{ awx_inventory_credential }}"
    execution_environment: "{{ awx_prefix }}"
    # AWX passes these as environment variables.
    source_vars:
      # The project's copy of the inventory plugin, as in the jobs. The image's copy may be older.
      ANSIBLE_COLLECTIONS_PATH: playbooks/collections
      # The leading space keeps ansible-core 2.17 from turning the text back into a dictionary.
      CLUSTEROPS_JOB_VARIABLES: " {{ awx_job_variables | to_json(sort_keys=true) }}"
    timeout: "{{ awx_timeout }}"
    notification_templates_error: "{{ awx_notification_names or omit }}"
    overwrite: true
    overwrite_vars: true
    update_on_launch: true
  when: awx_inventory_credential | length > 0
