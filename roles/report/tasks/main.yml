---
# Publish before failing, so that an incomplete preview has a plan too.
- name: Publish the plan and the report
  ansible.builtin.import_tasks: publish.yml
  vars:
    report_published: "{{ report_result | default(teardown_result) }}"

- name: Show the summary
  clusterops.teardown.show_summary:
    summary: "{{ [] if report_summary == teardown_shown.summary | default(none) else report_summary }}"
    failure: "{{ (report_result | default(teardown_result)).msg | default('') }}"
  vars:
    report_summary: "{{ (report_result | default(teardown_result)).summary | default([]) }}"
