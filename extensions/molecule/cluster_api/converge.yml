---
- name: Make an add-on in each form
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/lab.yml]
  vars:
    # Named like an option of the module, and not meant for it.
    state: absent
    addons:
      - cluster-autoscaler
      - name: quota
        manifests: |
          apiVersion: v1
          kind: ResourceQuota
          metadata:
            name: elm
  roles:
    - clusterops.teardown.cluster_addons
