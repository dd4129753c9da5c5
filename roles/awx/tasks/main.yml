---
- name: Refuse a limit that is not a whole number
  ansible.builtin.fail:
    msg: >-
      {{ item }} in awx_extra_vars is {{ awx_fixed[item] | to_json }}. Nothing was changed. Give a whole number.
  loop: "{{ ['max_clusters', 'teardown_timeout'] | select('in', awx_fixed) | list }}"
  when: awx_fixed[item] | string is not match('[0-9]+$')

# Included, not imported: the rest of this collection loads, and is linted, without awx.awx.
- name: Apply the objects, with the collection awx.awx
  ansible.builtin.include_tasks: "{{ awx_part }}.yml"
  loop: [project, templates, workflow, teams]
  loop_control:
    loop_var: awx_part
