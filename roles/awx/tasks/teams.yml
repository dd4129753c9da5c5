---
- name: Add the teams
  awx.awx.team:
    name: "{{ awx_prefix }}: {{ item.name }}"
    description: "{{ item.description }}"
    organization: "{{ awx_organization }}"
  loop: "{{ awx_wanted_teams }}"
  loop_control:
    label: "{{ item.name }}"

- name: Give each team its rights
  awx.awx.role:
    teams: "{{ [awx_prefix] | product(item.teams) | map('join', ': ') | list }}"
    role: "{{ item.role }}"
    job_templates: "{{ [awx_prefix] | product(item.templates | default([])) | map('join', ': ') | list }}"
    workflows: "{{ [awx_prefix] | product(item.workflows | default([])) | map('join', ': ') | list }}"
    projects: "{{ [awx_prefix] if item.project is defined else [] }}"
    lookup_organization: "{{ awx_organization }}"
  loop: "{{ awx_wanted_rights }}"
  loop_control:
    label: "{{ item.role }} for {{ item.teams | join(', ') }}"

- name: Add the members
  awx.awx.role:
    users: "{{ item.members.split(',') | map('trim') | select | list if item.members is string else item.members }}"
    role: member
    target_teams: ["{{ awx_prefix }}: {{ item.name }}"]
    lookup_organization: "{{ awx_organization }}"
  loop: "{{ awx_wanted_teams | selectattr('members') | list }}"
  loop_control:
    label: "{{ item.name }}"
