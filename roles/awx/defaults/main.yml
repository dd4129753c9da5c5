---
awx_organization: Default
awx_prefix: Clusters
awx_scm_branch: main
awx_scm_credential: ""
awx_credentials: []
awx_inventory_credential: ""
awx_extra_vars: {}
awx_approval_hours: 24
awx_reap: false
awx_reap_rrule: "DTSTART:20250101T030000Z RRULE:FREQ=DAILY;INTERVAL=1"
awx_slices: 2
