---
# The teardown logs in to every provider before it changes anything. Only your own tasks need an earlier check.
- name: Check credentials, then run your own tasks
  ansible.builtin.include_tasks: before_delete.yml
  when: before_delete_tasks | default('', true) | length > 0

- name: Tear down the cluster
  clusterops.teardown.cluster_teardown:
  module_defaults:
    clusterops.teardown.cluster_teardown: "{{ lookup('clusterops.teardown.variables', 'cluster_teardown') }}"
  delegate_to: localhost
  environment:
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  register: teardown_result
  # A failure here would print the whole report as JSON. The last task fails the play instead.
  failed_when: false

- name: Show the summary
  ansible.builtin.debug:
    msg: "{{ teardown_result.summary }}"
  register: teardown_shown  # so that a report role which follows does not print it again
  when: teardown_result.summary is defined

# Publish the plan before failing, so that an incomplete preview has one too. AWX passes it to later jobs.
- name: Publish the plan
  ansible.builtin.set_stats:
    data:
      approved_plan: "{{ teardown_result.plan }}"
    per_host: false
    aggregate: false
  when: teardown_result.plan is defined

- name: Fail if the run was refused or is incomplete
  ansible.builtin.fail:
    msg: "{{ teardown_result.msg }}"
  when: teardown_result.msg is defined
