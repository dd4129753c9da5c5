---
# The rulebooks in extensions/eda run this for each event. It has few tasks, because it runs often.
- name: Do the next stage for a labelled Cluster
  hosts: "{{ lookup('clusterops.teardown.play_hosts', 'localhost') }}"
  gather_facts: false
  connection: local
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
    # cluster_ref is <namespace>/<name>/<uid>/<lease namespace>. The last part may be left out.
    reconcile_parts: "{{ (cluster_ref | default('') | string | trim ~ '///').split('/') }}"
    cluster_namespace: "{{ reconcile_parts[0] }}"
    cluster_name: "{{ reconcile_parts[1] }}"
    cluster_uid: "{{ reconcile_parts[2] }}"
    lease_namespace: "{{ reconcile_parts[3] }}"
  tasks:
    - name: Save, prepare or sweep
      clusterops.teardown.cluster_reconcile:
      module_defaults:
        clusterops.teardown.cluster_reconcile: "{{ lookup('clusterops.teardown.variables', 'cluster_reconcile') }}"
      register: reconcile_result
      # A failure here would print the whole report as JSON. The next task fails the play instead.
      failed_when: false

    - name: Show the result
      clusterops.teardown.show_summary:
        summary: "{{ reconcile_result.summary | default([]) }}"
        failure: "{{ reconcile_result.msg | default('') }}"
