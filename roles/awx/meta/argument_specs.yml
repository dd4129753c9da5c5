---
argument_specs:
  main:
    short_description: Set up the job templates, the approval workflow, the teams and the reaper's schedule in AWX
    description: It needs the collection C(awx.awx), which logs in with E(CONTROLLER_HOST) and E(CONTROLLER_OAUTH_TOKEN).
    options:
      awx_scm_url:
        description: The Git address from which AWX fetches this repository.
        type: str
        required: true
      awx_image:
        description: The image that was built from C(execution-environment.yml).
        type: str
        required: true
      awx_organization:
        description: The organization that gets everything. It must exist.
        type: str
        default: Default
      awx_prefix:
        description: The start of every name. Apply the role once for each cloud, each with its own prefix.
        type: str
        default: Clusters
      awx_scm_branch:
        description: The branch, tag or commit to run.
        type: str
        default: main
      awx_scm_credential:
        description: The name of the credential that fetches the repository.
        type: str
        default: ""
      awx_registry_credential:
        description: The name of the Container Registry credential that pulls O(awx_image).
        type: str
        default: ""
      awx_credentials:
        description: The names of the cloud credentials that every job gets. They must exist.
        type: list
        elements: str
        default: []
      awx_inventory_credential:
        description: The credential that lists clusters for the sliced reaper, which is set up only if this is given.
        type: str
        default: ""
      awx_extra_vars:
        description: Variables for every job and for the inventory, such as C(floating_ip_mode). A survey cannot replace them.
        type: dict
        default: {}
      awx_approval_hours:
        description: How long a plan waits for its approval.
        type: int
        default: 24
      awx_job_timeout:
        description:
          - The seconds after which AWX stops a job. A reap gets that long for every four of C(max_clusters).
          - V(0) means twice C(teardown_timeout), which is an hour by default.
        type: int
        default: 0
      awx_notifications:
        description: The names of the notification templates that tell of a waiting approval and a failed reap. They must exist.
        type: list
        elements: str
        default: []
      awx_requesters:
        description: The users to add to the team that creates clusters and asks to delete them. Nobody is removed.
        type: list
        elements: str
        default: []
      awx_approvers:
        description: The users to add to the team that approves deletes. Nobody is removed.
        type: list
        elements: str
        default: []
      awx_administrators:
        description: The users to add to the team that runs the reaper. Nobody is removed.
        type: list
        elements: str
        default: []
      awx_reap:
        description: Whether the reaper may delete, on its schedule or when launched. Otherwise it only previews.
        type: bool
        default: false
      awx_reap_rrule:
        description: When the reaper runs.
        type: str
        default: "DTSTART:20250101T030000Z RRULE:FREQ=DAILY;INTERVAL=1"
      awx_slices:
        description: The number of jobs over which the sliced reaper is spread.
        type: int
        default: 2
      awx_reconcile:
        description: Whether to add the job template that the rulebook C(teardown_awx) launches, and a team that may launch it.
        type: bool
        default: false
      awx_event_users:
        description: The users to add to that team. Nobody is removed.
        type: list
        elements: str
        default: []
