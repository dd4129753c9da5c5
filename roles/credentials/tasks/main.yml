---
- name: Check the credentials
  clusterops.teardown.creds_check:
    for_create: "{{ credentials_for_create | default(false) }}"
  module_defaults:
    clusterops.teardown.creds_check: "{{ lookup('clusterops.teardown.variables', 'creds_check') }}"
  register: credentials_result
  # A failure here would print the whole result as JSON. The last task fails the play instead.
  failed_when: false

- name: Show what was proved
  ansible.builtin.debug:
    msg: "{{ credentials_result.summary }}"
  when: credentials_result.summary is defined

- name: Fail unless every provider passed
  ansible.builtin.fail:
    msg: "{{ credentials_result.msg }}"
  when: not credentials_result.passed | default(false)
