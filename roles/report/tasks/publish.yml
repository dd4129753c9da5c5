---
# AWX keeps what set_stats publishes with the job, and passes it to the later jobs of a workflow.
- name: Publish the plan
  ansible.builtin.set_stats:
    data:
      approved_plan: "{{ report_published.plan }}"
    per_host: false
    aggregate: false
  no_log: true  # nothing here is secret, but -v would print it all as JSON
  when: report_published.plan is defined

# Each cluster of the play adds its own key. AWX discards a job's files, so there the report is published too.
- name: Publish the plan and the report under the cluster's name
  ansible.builtin.set_stats:
    data: >-
      {{ ({'approved_plan_by_cluster': {report_key: report_published.plan}} if report_published.plan is defined else {})
         | combine({'teardown_reports': {report_key: report_published.report}} if awx_job_id is defined else {}) }}
    per_host: false
    aggregate: true
  no_log: true
  vars:
    report_key: "{{ report_published.report_key | default(inventory_hostname) }}"
  when: report_published.plan is defined or (awx_job_id is defined and report_published.report is defined)
