---
awx_organization: Default
awx_prefix: Clusters
awx_scm_branch: main
awx_scm_credential: ""
awx_registry_credential: ""
awx_credentials: []
awx_inventory_credential: ""
awx_extra_vars: {}
awx_approval_hours: 24
awx_job_timeout: 0
awx_notifications: []
awx_requesters: []
awx_approvers: []
awx_administrators: []
awx_reap: false
awx_reap_rrule: "DTSTART:20250101T030000Z RRULE:FREQ=DAILY;INTERVAL=1"
awx_slices: 2
awx_reconcile: false
awx_event_users: []
