---
- name: Show the summary
  ansible.builtin.debug:
    msg: "{{ (report_result | default(teardown_result)).summary }}"
  when: (report_result | default(teardown_result)).summary is defined

- name: Fail if the run was refused or is incomplete
  ansible.builtin.fail:
    msg: "{{ (report_result | default(teardown_result)).msg }}"
  when: (report_result | default(teardown_result)).msg is defined
