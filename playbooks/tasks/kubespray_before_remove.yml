---
# An example of before_remove_tasks for a cluster that Kubespray installed. Copy it, and see docs/removing-nodes.md.
# It reads Kubespray's variables where this play has them, and otherwise uses Kubespray's defaults.
- name: Take the node out of Kubernetes and etcd
  become: true
  connection: ssh  # also in a play that has `connection: local`
  vars:
    drain_bin: "{{ bin_dir | default('/usr/local/bin') }}"
    drain_kubeconfig: "{{ kube_config_dir | default('/etc/kubernetes') }}/admin.conf"
    drain_kubectl: ["{{ drain_bin }}/kubectl", --kubeconfig, "{{ drain_kubeconfig }}"]
    drain_ungraceful: "{{ allow_ungraceful_removal | default(false) | bool }}"
    drain_control_plane: "{{ infrastructure_result.cluster.nodes | selectattr('group', 'eq', 'control-plane') | list }}"
  block:
    - name: Refuse the first control-plane node, whose address the other nodes may use
      ansible.builtin.assert:
        that: before_remove_node.id != drain_control_plane[0].id or first_control_plane_moved | default(false) | bool
        fail_msg: >-
          {{ before_remove_node.name }} is the first control-plane node. Move it as Kubespray's
          docs/operations/nodes.md describes, then run again with first_control_plane_moved=true.
        quiet: true

    # A control-plane node that this run has just made has no Kubernetes yet, and one may be down.
    - name: Look for Kubernetes on the control-plane nodes that stay
      ansible.builtin.stat:
        path: "{{ drain_kubeconfig }}"
        get_checksum: false
      delegate_to: "{{ item }}"
      loop: "{{ before_remove_control_plane }}"
      ignore_unreachable: true
      register: drain_search

    - name: Choose the node that runs kubectl and etcdctl
      ansible.builtin.set_fact:
        drain_host: >-
          {{ drain_search.results | selectattr('stat', 'defined') | selectattr('stat.exists')
             | map(attribute='item') | first | default('') }}

    - name: Refuse to go on without Kubernetes
      ansible.builtin.assert:
        that: drain_host | length > 0
        fail_msg: >-
          No control-plane node that stays could be reached and has {{ drain_kubeconfig }}.
          If Kubernetes was never installed, run again without before_remove_tasks.
        quiet: true

    # A node that never joined, or that an earlier run deleted, needs no drain.
    - name: Look for the node in Kubernetes
      ansible.builtin.command:
        argv: "{{ drain_kubectl + ['get', 'node', before_remove_node.name, '--ignore-not-found', '--output=name'] }}"
      delegate_to: "{{ drain_host }}"
      changed_when: false
      register: drain_node

    - name: Drain the node
      ansible.builtin.command:
        argv: >-
          {{ drain_kubectl + ['drain', before_remove_node.name, '--ignore-daemonsets', '--delete-emptydir-data', '--force',
                              '--grace-period=' ~ drain_grace_period | default(300),
                              '--timeout=' ~ drain_timeout | default('360s')] }}
      delegate_to: "{{ drain_host }}"
      when: drain_node.stdout | length > 0
      changed_when: true
      register: drain_result
      failed_when: drain_result.rc != 0 and not drain_ungraceful | bool

    - name: Wait until no persistent volume is attached to the node
      ansible.builtin.command:
        argv: "{{ drain_kubectl + ['get', 'volumeattachments', '--output=jsonpath={.items[*].spec.nodeName}'] }}"
      delegate_to: "{{ drain_host }}"
      when: drain_node.stdout | length > 0 and not drain_ungraceful | bool
      changed_when: false
      register: drain_attachments
      until: drain_attachments.rc == 0 and before_remove_node.name not in drain_attachments.stdout.split()
      retries: 60
      delay: 5

    - name: Remove the node's etcd member
      when: before_remove_node.control_plane
      delegate_to: "{{ drain_host }}"
      # Kubespray's etcdctl.sh knows where the certificates are, and looks for etcdctl on the PATH.
      environment:
        PATH: "{{ drain_bin }}:/usr/bin:/bin"
      block:
        - name: List the etcd members
          ansible.builtin.command:
            argv: ["{{ drain_bin }}/etcdctl.sh", member, list, --write-out=simple]
          changed_when: false
          register: drain_members

        # Each line has the member's id, status, name, peer URL and more.
        - name: Find the member whose peer URL has the node's address
          ansible.builtin.set_fact:
            drain_member_ids: >-
              {{ drain_members.stdout_lines
                 | select('search', '^([^,]*, ){3}https?://\[?' ~ before_remove_node.address | regex_escape ~ '\]?:\d')
                 | map('split', ',') | map('first') | list }}

        - name: Refuse to leave a member behind that may be the node's
          ansible.builtin.assert:
            that: >-
              drain_member_ids | length == 1
              or (drain_member_ids | length == 0 and drain_members.stdout_lines | length < drain_control_plane | length)
            fail_msg: >-
              It is not clear which etcd member is {{ before_remove_node.name }}, at {{ before_remove_node.address }}.
              Remove its member with etcdctl.sh on {{ drain_host }}, then run again.
            quiet: true

        # etcd refuses a removal that would cost it its quorum, and any removal just after a member has started.
        - name: Remove the member
          ansible.builtin.command:
            argv: ["{{ drain_bin }}/etcdctl.sh", member, remove, "{{ item }}"]
          loop: "{{ drain_member_ids }}"
          changed_when: true
          register: drain_removal
          until: drain_removal.rc == 0
          retries: 5
          delay: 3

    - name: Delete the node from Kubernetes
      ansible.builtin.command:
        argv: "{{ drain_kubectl + ['delete', 'node', before_remove_node.name, '--ignore-not-found'] }}"
      delegate_to: "{{ drain_host }}"
      when: drain_node.stdout | length > 0
      changed_when: true
      register: drain_deletion
      # The API may not answer for a moment after etcd has lost a member.
      until: drain_deletion.rc == 0
      retries: 10
      delay: 3
