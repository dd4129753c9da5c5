---
- name: Show the plan, and ask for the cluster's name
  ansible.builtin.include_tasks: confirm.yml
  when: teardown_asks

# The teardown logs in to every provider before it changes anything. Only your own tasks need an earlier check.
- name: Check credentials, then run your own tasks
  ansible.builtin.include_tasks: before_delete.yml
  when: before_delete_tasks | default('', true) | length > 0

- name: Tear down the cluster
  clusterops.teardown.cluster_teardown:
  module_defaults:
    # A preview ignores an empty plan. It stops a play that has check_mode false under --check, where nobody was asked.
    clusterops.teardown.cluster_teardown: >-
      {{ ({'approved_plan': ''} if teardown_needs_confirmation else {})
         | combine(lookup('clusterops.teardown.variables', 'cluster_teardown'),
                   {'approved_plan': teardown_confirmed_plan} if teardown_asks else {}) }}
  delegate_to: localhost
  environment:
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
    clusterops_summary_follows: true  # noqa: var-naming[no-role-prefix]
  register: teardown_result
  # A failure here would print the whole report as JSON. The last task fails the play instead.
  failed_when: false

# Publish before failing, so that an incomplete preview has a plan too.
- name: Publish the plan and the report
  ansible.builtin.import_role:
    name: clusterops.teardown.report
    tasks_from: publish.yml
  vars:
    report_published: "{{ teardown_result }}"

- name: Show the summary
  clusterops.teardown.show_summary:
    summary: "{{ teardown_result.summary | default([]) }}"
    failure: "{{ teardown_result.msg | default('') }}"
  register: teardown_shown  # so that a report role which follows does not print it again
