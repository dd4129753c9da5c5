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
          No node was removed, because --skip-tags or --tags untagged could skip some of before_remove_tasks.
          Run again without that option.
      when: ansible_skip_tags | length > 0 or 'untagged' in ansible_run_tags

    - name: Remove each node
      ansible.builtin.include_tasks: remove_node.yml
      loop: "{{ infrastructure_result.pending_removals }}"
      loop_control:
        loop_var: before_remove_node
        label: "{{ before_remove_node.name }}"
