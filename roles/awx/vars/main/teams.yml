---
awx_teams:
  - {name: requesters, description: Create clusters and ask to delete or purge them., members: "{{ awx_requesters }}"}
  - {name: approvers, description: Read a plan and approve or deny it., members: "{{ awx_approvers }}"}
  - {name: administrators, description: Run and adjust the reaper., members: "{{ awx_administrators }}"}

# A workflow's roles do not cover its jobs, so whoever is to read a plan needs Read on the job templates.
# Nobody gets Execute on a template that deletes: its workflow starts it.
awx_rights:
  - teams: [requesters, approvers, administrators]
    role: read
    templates: [preview a delete, delete an approved plan, preview a purge, purge an approved plan]
  - {teams: [requesters, administrators], role: execute, templates: [create, find], workflows: [delete, purge]}
  - {teams: [approvers], role: approval, workflows: [delete, purge]}
  - {teams: [administrators], role: execute, templates: [check credentials]}
  - {teams: [administrators], role: admin, templates: "{{ ['reap'] + (['reap in slices'] if awx_inventory_credential else []) }}"}
  - {teams: [administrators], role: update, project: true}

awx_event_teams:
  - {name: events, description: The account with which a rulebook launches jobs., members: "{{ awx_event_users }}"}
awx_event_rights:
  - {teams: [events], role: execute, templates: [reconcile]}
  - {teams: [administrators], role: read, templates: [reconcile]}

awx_wanted_teams: "{{ awx_teams + (awx_event_teams if awx_reconcile | bool else []) }}"
awx_wanted_rights: "{{ awx_rights + (awx_event_rights if awx_reconcile | bool else []) }}"
