---
- name: Refuse a name that your tasks would misread
  ansible.builtin.fail:
    msg: >-
      Ansible has read the {{ item }} that AWX passed as {{ lookup('ansible.builtin.vars', item) | to_json }},
      so before_delete_tasks could act on another cluster. Nothing was changed. Delete this cluster from the command line.
  loop: >-
    {{ lookup('clusterops.teardown.variables', 'cluster_teardown') | dict2items
       | selectattr('key', 'in', ['cluster_name', 'cluster_namespace', 'cluster_id'])
       | selectattr('value', 'string') | selectattr('value') | map(attribute='key') | list if awx_job_id is defined else [] }}
  when: lookup('ansible.builtin.vars', item) is not string

- name: Check the plan and the logins
  ansible.builtin.import_tasks: preview.yml

- name: Find the task files
  ansible.builtin.set_fact:
    before_delete_files: >-
      {{ ([before_delete_tasks] | flatten | map('string') | join(',')).splitlines() | join(',') | split(',')
         | map('trim') | select | map('expanduser') | map('realpath') | list }}

- name: Check that the task files exist
  ansible.builtin.fail:
    msg: >-
      before_delete_tasks names {{ before_delete_files | reject('file') | join(', ') }}, which is not a file.
      Nothing was changed. Give the path of a file of tasks.
  when: before_delete_files | reject('file') | list | length > 0

- name: Run the task files
  ansible.builtin.include_tasks: "{{ before_delete_file }}"
  loop: "{{ before_delete_files }}"
  loop_control:
    loop_var: before_delete_file

- name: Note that the task files have run, for a teardown role that follows
  ansible.builtin.set_fact:
    before_delete_done_for: "{{ [cluster_name | default(''), cluster_namespace | default(''), before_delete_tasks] }}"
