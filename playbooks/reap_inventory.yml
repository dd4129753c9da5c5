---
- name: Reap the expired clusters of an inventory
  # If no cluster has expired, the play runs on another host, only to report that.
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'state_expired', 'localhost', 'clusters', needs_clusters=true) }}"
  connection: local
  gather_facts: false
  environment:
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: Say that there is nothing to reap
      ansible.builtin.debug:
        msg: No cluster of the inventory{{ ' within --limit' if ansible_limit is defined else '' }} has expired.
      when: "'state_expired' not in group_names and inventory_hostname == ansible_play_hosts_all[0]"

    - name: Reap the expired clusters
      when: "'state_expired' in group_names"
      block:
        - name: Refuse a variable that would not narrow the run
          ansible.builtin.fail:
            msg: >-
              cluster_name, cluster_namespace, cluster_id, cluster_maker, cluster_key or cluster_keys is set,
              but the inventory picks the clusters. Nothing was changed. Use --limit.
          when: >-
            [cluster_name, cluster_namespace, cluster_id, cluster_key]
            != [cluster_facts.name, cluster_facts.namespace, cluster_facts.id, cluster_facts.key]
            or cluster_maker not in ['', cluster_facts.maker] or cluster_keys is defined

        - name: Refuse one report file for all clusters
          ansible.builtin.fail:
            msg: >-
              Each cluster would overwrite the others' report. Nothing was changed.
              Use the variable inventory_hostname in report_path.
          when: "[report_path | default('', true)] | flatten | select | reject('contains', inventory_hostname) | list | length > 0"

        - name: Refuse to start above max_clusters
          ansible.builtin.fail:
            msg: >-
              {{ reap_due }} clusters are due, and max_clusters is {{ reap_most }}.
              Nothing was changed. If they should all go, raise max_clusters.
          vars:
            reap_most: "{{ max_clusters if max_clusters | default(none) not in [none, ''] else 10 }}"
            # A slice of an AWX job has only some of the inventory's hosts, and the limit is for all slices together.
            reap_listed: "{{ cluster_expired_count if awx_workflow_job_id is defined else 0 }}"
            reap_due: "{{ [ansible_play_hosts_all | length, reap_listed | int] | max }}"
          when: reap_due | int > reap_most | int

        # The inventory may be hours old, so the reaper checks again that each cluster is due.
        - name: Reap
          ansible.builtin.import_role:
            name: clusterops.teardown.reap
          vars:
            reap_only: {cluster_keys: ["{{ cluster_key | string }}"]}
