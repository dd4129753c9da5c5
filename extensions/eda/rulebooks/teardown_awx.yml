---
# Launches an AWX job template for reconcile_cluster.yml. See docs/events.md.
- name: Tear down the Clusters that opt in, in AWX
  hosts: localhost
  # The event source limits the runs, and sends no second event for a Cluster that has one.
  execution_strategy: parallel
  sources:
    - clusterops.teardown.cluster_api:
        lease_namespace: "{{ lease_namespace | default('') }}"
        hook_certfile: "{{ hook_certfile | default('') }}"
        hook_keyfile: "{{ hook_keyfile | default('') }}"
        hook_host: "{{ hook_host | default('') }}"
        hook_port: "{{ hook_port | default('') }}"
        max_runs: "{{ max_runs | default('') }}"
        save_interval: "{{ save_interval | default('') }}"
        retry_interval: "{{ retry_interval | default('') }}"
        start_timeout: "{{ start_timeout | default('') }}"
  rules:
    - name: Save, prepare or sweep
      condition: event.cluster.uid is defined
      action:
        run_job_template:
          name: "{{ job_template | default('Clusters: reconcile') }}"
          organization: "{{ organization | default('Default') }}"
          # The template does not prompt for variables. Its survey takes only this one.
          include_events: false
          job_args:
            extra_vars:
              cluster_ref: "{{ event.cluster_ref }}"
