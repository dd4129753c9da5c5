---
- name: Check the credentials
  clusterops.teardown.creds_check:
    for_create: "{{ credentials_for_create | default(false) }}"
  module_defaults:
    clusterops.teardown.creds_check: "{{ lookup('clusterops.teardown.variables', 'creds_check') }}"
  register: credentials_result
  # A failure here would print the whole result as JSON. The last task fails the play instead.
  failed_when: false

- name: Show the result, and fail unless every login passed
  clusterops.teardown.show_summary:
    summary: "{{ credentials_result.summary | default([]) }}"
    failure: "{{ '' if credentials_result.passed | default(false) else credentials_result.msg }}"
