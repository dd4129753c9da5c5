---
- name: Reap the expired clusters of an inventory
  hosts: state_expired
  connection: local
  gather_facts: false
  environment:
    CLUSTEROPS_DIRECTORY: "{{ '.' | realpath }}"
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: Refuse a variable that would not narrow the run
      ansible.builtin.fail:
        msg: cluster_name or cluster_keys is set, but the inventory picks the clusters. Nothing was changed. Use --limit.
      when: cluster_name != cluster_facts.name or cluster_keys | default('', true) | length > 0

    - name: Refuse to start above max_clusters
      ansible.builtin.fail:
        msg: >-
          {{ ansible_play_hosts_all | length }} clusters are due, and max_clusters is {{ max_clusters | default(10, true) }}.
          Nothing was changed. If they should all go, raise max_clusters.
      when: ansible_play_hosts_all | length > max_clusters | default(10, true) | int

    # The inventory may be hours old, so each cluster is judged again before it goes.
    - name: Reap
      ansible.builtin.import_role:
        name: clusterops.teardown.reap
      vars:
        reap_only: {cluster_keys: ["{{ cluster_key }}"]}
