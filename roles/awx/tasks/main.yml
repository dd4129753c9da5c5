---
# Included, not imported: the rest of this collection loads, and is linted, without awx.awx.
- name: Apply the objects, with the collection awx.awx
  ansible.builtin.include_tasks: "{{ awx_part }}.yml"
  loop: [project, templates, workflow]
  loop_control:
    loop_var: awx_part
