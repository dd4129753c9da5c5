---
- name: Show the summary
  ansible.builtin.debug:
    msg: "{{ (report_result | default(teardown_result)).summary }}"
  when:
    - (report_result | default(teardown_result)).summary is defined
    - (report_result | default(teardown_result)).summary != teardown_shown.msg | default(none)

# Publish the plan before failing, so that an incomplete preview has one too. AWX passes it to later jobs.
- name: Publish the plan
  ansible.builtin.set_stats:
    data:
      approved_plan: "{{ (report_result | default(teardown_result)).plan }}"
    per_host: false
    aggregate: false
  when: (report_result | default(teardown_result)).plan is defined

- name: Fail if the run was refused or is incomplete
  ansible.builtin.fail:
    msg: "{{ (report_result | default(teardown_result)).msg }}"
  when: (report_result | default(teardown_result)).msg is defined
