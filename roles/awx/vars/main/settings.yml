---
# Each list may also be given as "a, b".
awx_credential_names: >-
  {{ awx_credentials.split(',') | map('trim') | select | list if awx_credentials is string else awx_credentials }}
awx_notification_names: >-
  {{ awx_notifications.split(',') | map('trim') | select | list if awx_notifications is string else awx_notifications }}

# The variables that the administrator has set.
awx_fixed: "{{ awx_extra_vars | dict2items | rejectattr('value', 'in', [none, '']) | items2dict }}"

# AWX turns these checks off: always for vCenter, and for a Kubernetes token that comes without a CA.
awx_tls_checks: {vcenter_validate_certs: true, management_validate_certs: true}

# A survey's answer replaces retain_tags and retain_ids. The roles add these two variables to it.
awx_always_retained: >-
  {{ {'site_retain_tags': awx_fixed.retain_tags | default(none), 'site_retain_ids': awx_fixed.retain_ids | default(none)}
     | dict2items | selectattr('value') | items2dict }}

# Only the purge workflow's last step sets `purge`. The other playbooks refuse it.
awx_job_variables: >-
  {{ awx_extra_vars | combine(awx_tls_checks, awx_fixed, awx_always_retained)
     | dict2items | rejectattr('key', 'eq', 'purge') | items2dict }}

awx_max_clusters: "{{ awx_fixed.max_clusters | default(10) }}"
# teardown_timeout should end a run first, since the run then reports what is left.
awx_timeout: "{{ awx_job_timeout | int or 2 * awx_fixed.teardown_timeout | default(1800) | int }}"
