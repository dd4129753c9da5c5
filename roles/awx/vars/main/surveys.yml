---
# Only what names the cluster is required: AWX refuses a launch or schedule that lacks a required answer, even one with a default.
# No question is named approved_plan: even unanswered, it would override the plan from the preview job.
awx_questions:
  cluster_name: {type: text, question_name: Cluster name, variable: cluster_name, required: true, min: 1, max: 253}
  cluster_namespace:
    {type: text, question_name: "Namespace, if two clusters have that name", variable: cluster_namespace, required: false}
  cluster_id:
    {type: text, question_name: "Infra id or uuid, if two clusters have that name", variable: cluster_id, required: false}
  # A plan is bound to these two answers, and lists each resource. So they cannot delete more than the approver saw.
  owner_tags:
    {type: text, question_name: "Marks of a cluster from another installer, such as cluster=prod", variable: owner_tags, required: false}
  teardown_scope:
    type: multiplechoice
    question_name: Delete all, or only what the workloads made
    variable: teardown_scope
    required: false
    choices: [all, workloads]
    default: all
  retain_ids:
    {type: textarea, question_name: "Ids, addresses or record names to keep, one a line", variable: retain_ids, required: false}
  retain_tags:
    {type: textarea, question_name: "Further tags that mean keep, one a line", variable: retain_tags, required: false}
  claim_ids:
    {type: textarea, question_name: "Unproven ids that are the cluster's, one a line", variable: claim_ids, required: false}
  change_reference: {type: text, question_name: Change request or ticket, variable: change_reference, required: false}
  # The approver sees these volumes in the plan, so a requester may ask for them unless the administrator said no.
  delete_volumes:
    type: multiplechoice
    question_name: Delete persistent volumes and snapshots
    variable: delete_volumes
    required: false
    choices: "{{ ['false', 'true'] if awx_fixed.delete_volumes | default(true) | bool else ['false'] }}"
    default: "false"
  # Nobody approves a reap, so its answers can only delete less than the administrator's settings.
  reap:
    type: multiplechoice
    question_name: Delete, rather than preview
    variable: reap
    required: false
    choices: "{{ ['false', 'true'] if awx_reap | bool else ['false'] }}"
    default: "false"
  reap_volumes:
    type: multiplechoice
    question_name: Delete persistent volumes and snapshots
    variable: delete_volumes
    required: false
    choices: "{{ ['false', 'true'] if awx_fixed.delete_volumes | default(false) | bool else ['false'] }}"
    default: "{{ awx_fixed.delete_volumes | default(false) | bool | ternary('true', 'false') }}"
  # One expression, so that the numbers stay numbers on ansible-core 2.17.
  max_clusters: >-
    {{ {'type': 'integer', 'question_name': 'Most clusters to delete', 'variable': 'max_clusters', 'required': false,
        'min': 0, 'max': awx_max_clusters | int, 'default': awx_max_clusters | int} }}
  all_projects:
    type: multiplechoice
    question_name: Every project (needs an OpenStack admin's credential)
    variable: all_projects
    required: false
    choices: ["false", "true"]
    default: "false"
  image: {type: text, question_name: "Image, such as ubuntu-24.04", variable: image, required: false}
  flavor: {type: text, question_name: "Flavor, such as m1.large", variable: flavor, required: false}
  external_network: {type: text, question_name: "External network, such as public", variable: external_network, required: false}
  master_count: {type: integer, question_name: Control-plane nodes, variable: master_count, required: false, min: 1, max: 9}
  node_count: {type: integer, question_name: Workers, variable: node_count, required: false, min: 0, max: 5000}
  ssh_public_key:
    {type: textarea, question_name: Your SSH public key, variable: ssh_public_key, required: false, max: 4096}
  expires_in: {type: text, question_name: "Expires in, such as 7d", variable: expires_in, required: false}
  cluster_ref:
    {type: text, question_name: "Namespace/name/uid/lease namespace", variable: cluster_ref, required: true, min: 1, max: 1024}

awx_purge_questions:
  [cluster_name, cluster_namespace, cluster_id, owner_tags, retain_ids, retain_tags, claim_ids, delete_volumes, change_reference]
awx_delete_questions: "{{ awx_purge_questions + ['teardown_scope'] }}"
awx_reap_questions: [reap, max_clusters, retain_ids, retain_tags, reap_volumes, change_reference]
awx_create_questions:
  [cluster_name, image, flavor, external_network, master_count, node_count, ssh_public_key, expires_in]

# An answer, even an empty one, would replace the administrator's value. So a variable that is set is not asked for,
# except these, whose answers can only protect more.
awx_always_asked: [retain_ids, retain_tags, delete_volumes, reap, max_clusters]
# AWX ignores an answer to no question. For these that could pick another cluster, so they get a single choice instead.
awx_identity_questions: [cluster_name, cluster_namespace, cluster_id]

# The survey for the question names in awx_asked.
awx_survey:
  name: ""
  description: ""
  spec: >-
    {%- set spec = [] -%}
    {%- for name in awx_asked -%}
    {%-   if name not in awx_fixed or name in awx_always_asked -%}
    {%-     set _ = spec.append(awx_questions[name]) -%}
    {%-   elif name in awx_identity_questions -%}
    {%-     set only = awx_fixed[name] | string -%}
    {%-     set _ = spec.append({'type': 'multiplechoice', 'question_name': awx_questions[name].question_name,
                                 'variable': name, 'required': false, 'choices': [only], 'default': only}) -%}
    {%-   endif -%}
    {%- endfor -%}
    {{ spec }}
