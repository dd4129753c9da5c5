---
# Each template leaves out the awx_extra_vars that belong to other playbooks, since its own would refuse them.
awx_reaper_variables: [reap, name_pattern, older_than, cluster_keys, max_clusters]
awx_teardown_variables: [before_delete_tasks, teardown_confirm, openstack_credentials_from_cluster]

# The reaper takes four clusters at a time, and each has its own teardown_timeout.
awx_reap_rounds: "{{ [(awx_max_clusters | int + 3) // 4, 1] | max }}"

awx_templates:
  - name: check credentials
    description: Logs in to each provider, and proves the rights that a teardown needs.
    playbook: check_credentials.yml
  - name: create
    description: Creates a cluster's infrastructure, or adds nodes to it. It removes no node.
    playbook: create_cluster.yml
    refuses: [require_approved_plan, plan_path]
    questions: "{{ awx_create_questions }}"
    variables: {allow_removal: false}
  - name: find
    description: Lists every cluster, and flags remnants.
    playbook: find_clusters.yml
    questions: [all_projects]
  # A template of its own: a workflow node's job type is silently ignored once the template stops asking for one.
  - name: preview a delete
    description: Shows what a delete would do, and publishes the plan. It cannot write.
    playbook: delete_cluster.yml
    refuses: "{{ awx_reaper_variables }}"
    job_type: check
    questions: "{{ awx_delete_questions }}"
    # The plan is valid an hour longer than the approval, since the delete job may wait in AWX's queue.
    variables: {plan_lifetime: "{{ awx_approval_hours | int + 1 }}h"}
  - name: delete an approved plan
    description: The last step of the delete workflow. It refuses to run without a plan.
    playbook: delete_cluster.yml
    refuses: "{{ awx_reaper_variables }}"
    variables: {require_approved_plan: true}
  - name: preview a purge
    description: Shows what a purge would delete, and publishes the plan. It cannot write.
    playbook: purge_cluster.yml
    refuses: "{{ awx_reaper_variables + awx_teardown_variables }}"
    job_type: check
    questions: "{{ awx_purge_questions }}"
    variables: {plan_lifetime: "{{ awx_approval_hours | int + 1 }}h"}
  - name: purge an approved plan
    description: The last step of the purge workflow. It refuses to run without a plan.
    playbook: purge_cluster.yml
    refuses: "{{ awx_reaper_variables + awx_teardown_variables }}"
    variables: {purge: true, require_approved_plan: true}
  - name: reap
    description: Deletes the clusters that have expired or grown too old.
    playbook: reap_clusters.yml
    questions: "{{ awx_reap_questions }}"
    one_at_a_time: true
    rounds: "{{ awx_reap_rounds }}"
    notifies: true

# Each runs the template "preview a <name>", waits for approval, and runs "<name> an approved plan".
awx_workflows:
  - name: delete
    description: Previews a delete, waits for approval, and deletes just what the preview showed.
    questions: "{{ awx_delete_questions }}"
  - name: purge
    description: Previews the purge of what a delete left, waits for approval, and deletes just what the preview showed.
    questions: "{{ awx_purge_questions }}"

awx_sliced_templates:
  - name: reap in slices
    description: Deletes the expired clusters of the inventory, spread over several jobs.
    playbook: reap_inventory.yml
    inventory: clusters
    slices: "{{ awx_slices }}"
    questions: "{{ awx_reap_questions }}"
    rounds: "{{ awx_reap_rounds }}"
    notifies: true

# It has a survey, because whoever may launch a template that prompts for variables can set any variable.
awx_event_templates:
  - name: reconcile
    description: Does the next stage for a Cluster that has opted in. The rulebook teardown_awx launches it.
    playbook: reconcile_cluster.yml
    refuses: "{{ awx_reaper_variables + awx_identity_questions + ['cluster_key', 'require_approved_plan', 'plan_path'] }}"
    questions: [cluster_ref]

awx_wanted_templates: >-
  {{ awx_templates + (awx_sliced_templates if awx_inventory_credential else [])
     + (awx_event_templates if awx_reconcile | bool else []) }}

# These credential types set environment variables. An extra variable would disable the other providers.
awx_credential_types:
  - name: Management cluster kubeconfig
    description: The kubeconfig of a Cluster API management cluster
    label: Kubeconfig
    variable: K8S_AUTH_KUBECONFIG
  - name: OpenStack clouds.yaml
    description: A clouds.yaml, for application credentials and other settings that the built-in type lacks
    label: clouds.yaml
    variable: OS_CLIENT_CONFIG_FILE
