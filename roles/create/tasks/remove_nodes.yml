---
# Without these two keywords, an ignore_errors around the role would let a node go after its tasks have failed.
- name: Remove the surplus nodes, one at a time
  ignore_errors: false
  ignore_unreachable: false
  block:
    - name: Refuse tags that could skip some of before_remove_tasks
      clusterops.teardown.show_summary:
        summary: []
        failure: >-
          No node was removed, because --skip-tags or --tags untagged could skip tasks in
          {{ create_skippable | join(', ') }}. Run again without that option.
      vars:
        create_skippable: >-
          {{ query('clusterops.teardown.task_files', before_remove_tasks, variable='before_remove_tasks',
                   skipped_tags=ansible_skip_tags | list + (['tagged'] if 'untagged' in ansible_run_tags else [])) }}
      when: create_skippable | length > 0

    - name: Remove each node
      ansible.builtin.include_tasks: remove_node.yml
      loop: "{{ infrastructure_result.pending_removals }}"
      loop_control:
        loop_var: before_remove_node
        label: "{{ before_remove_node.name }}"
