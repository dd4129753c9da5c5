---
# AWX drops a launch variable that is not in the survey, so every protective one has a question.
awx_questions:
  cluster_name: {type: text, question_name: Cluster name, variable: cluster_name, required: true, min: 1, max: 253}
  cluster_namespace:
    {type: text, question_name: "Namespace, if two clusters have that name", variable: cluster_namespace, required: false}
  cluster_id:
    {type: text, question_name: "Infra id or uuid, if two clusters have that name", variable: cluster_id, required: false}
  retain_ids:
    {type: textarea, question_name: "Ids, addresses or record names to keep, one a line", variable: retain_ids, required: false}
  retain_tags: {type: textarea, question_name: "Tags that mean keep, one a line", variable: retain_tags, required: false}
  claim_ids:
    {type: textarea, question_name: "Unproven ids that are the cluster's, one a line", variable: claim_ids, required: false}
  delete_volumes:
    type: multiplechoice
    question_name: Delete persistent volumes and snapshots
    variable: delete_volumes
    required: true
    choices: ["false", "true"]
    default: "false"
  reap:
    type: multiplechoice
    question_name: Delete, rather than preview
    variable: reap
    required: true
    choices: ["false", "true"]
    default: "false"
  name_pattern: {type: text, question_name: "Also take names like, such as ci-*", variable: name_pattern, required: false}
  older_than: {type: text, question_name: "When older than, such as 7d", variable: older_than, required: false}
  max_clusters:
    {type: integer, question_name: Most clusters to delete, variable: max_clusters, required: true, min: 0, max: 10000, default: 10}
  all_projects:
    type: multiplechoice
    question_name: Every project (admins only)
    variable: all_projects
    required: true
    choices: ["false", "true"]
    default: "false"
  expires_in: {type: text, question_name: "Expires in, such as 7d", variable: expires_in, required: false}

# No survey question is named approved_plan: even unanswered, it would override the plan from the preview job.
awx_delete_questions: [cluster_name, cluster_namespace, cluster_id, retain_ids, retain_tags, claim_ids, delete_volumes]

# Each template leaves out the awx_extra_vars that belong to other playbooks, since its own would refuse them.
awx_reaper_variables: [reap, name_pattern, older_than, cluster_keys, max_clusters]

awx_templates:
  - name: check credentials
    description: Logs in to each provider, and proves the rights that a teardown needs.
    playbook: check_credentials.yml
  - name: create
    description: Creates a cluster's infrastructure.
    playbook: create_cluster.yml
    refuses: [require_approved_plan, plan_path]
    questions: [cluster_name, expires_in]
    asks_variables: true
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
  - name: reap
    description: Deletes the clusters that have expired or grown too old.
    playbook: reap_clusters.yml
    questions: [reap, name_pattern, older_than, max_clusters, retain_ids, retain_tags, delete_volumes]
    one_at_a_time: true

awx_sliced_templates:
  - name: reap in slices
    description: Deletes the expired clusters of the inventory, spread over several jobs.
    playbook: reap_inventory.yml
    inventory: clusters
    slices: "{{ awx_slices }}"
    questions: [reap, max_clusters, retain_ids, retain_tags, delete_volumes]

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
