---
- name: Check the variables, and replace an earlier run's report
  ansible.builtin.assert:
    that: lookup('clusterops.teardown.variables', 'cluster_teardown', not_started=teardown_waiting) is mapping
    quiet: true
  vars:
    teardown_waiting: teardown_confirm is true, and no plan was confirmed. Nothing was deleted.

# A confirmation does not stand in for a plan that require_approved_plan asks for.
- name: Preview the teardown
  ansible.builtin.import_role:
    name: clusterops.teardown.before_delete
    tasks_from: preview.yml
  vars:
    clusterops_summary_follows: true  # noqa: var-naming[no-role-prefix]

- name: Confirm the plan
  clusterops.teardown.show_summary:
    summary: "{{ before_delete_preview.summary }}"
    confirm: "{{ before_delete_preview.report.cluster.name if before_delete_preview.report.changed else '' }}"
    failure: >-
      {{ '' if before_delete_preview.plan is defined
         else 'teardown_confirm has no plan to show, because a login failed. Nothing was changed. Correct the login.' }}
  register: teardown_answer

# With ignore_errors, the play gets here after a refusal too. The teardown then refuses the empty plan.
- name: Keep the confirmed plan
  ansible.builtin.set_fact:
    teardown_confirmed_plan: >-
      {{ '' if teardown_answer is failed or before_delete_plan_check is failed else before_delete_preview.plan }}
