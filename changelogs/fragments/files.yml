---
breaking_changes:
  - A cloud in ``clouds.yaml`` that lists several regions is refused. Set ``openstack_region_name``.
  - >-
    A key that appears twice in ``clouds.yaml``, a kubeconfig or another input file is refused, and so are two different
    kubeconfig entries of one name. Remove or rename one.
  - >-
    An output such as ``report_path`` may not be an input or another output, a pipe, ``/dev/stdout``, or end in ``/``.
    Give it a file of its own.
  - A file given as ``vcenter_ca_cert`` or ``ssh_public_key`` may no longer be UTF-16. Save it as UTF-8.
  - >-
    cluster_reap - ``name_pattern`` and ``older_than`` no longer select a cluster that only DNS marks name, or whose volumes or
    load balancers serve unmarked servers. Such a cluster is now listed as ``active``. Delete it with ``delete_cluster.yml``.
  - cluster_reap - ``vcenter_folder`` is refused, since it never narrowed the run. Unset it for the reaper.
minor_changes:
  - cluster_reap - ``name_pattern`` takes ``!name`` and ``&name`` as Ansible does. They also spare expired clusters.
  - A refused run replaces the report at ``report_path``, and a stopped run leaves one that says what was done.
  - An application credential in ``clouds.yaml`` needs no ``auth_type``.
  - cluster_info - the time grows in proportion to the number of clusters.
bugfixes:
  - >-
    cluster_reap - a leftover of an earlier cluster of the same name no longer makes a new cluster old or expired.
    A ``cluster-expires`` mark on a resource that is older than the cluster no longer expires the cluster.
  - cluster_reap - ``ci-[^p]*`` no longer matches ``ci-prod``.
  - Values such as ``010``, ``22_04`` and ``NO`` in a template or ``clouds.yaml`` are read as typed.
  - JSON indented with tabs is read, and a file of nested YAML aliases is refused at once.
  - An output file keeps its mode, and a full disk is found before the first change.
security_fixes:
  - A quoted ``insecure-skip-tls-verify`` or ``insecure`` of ``"false"`` no longer switches certificate checks off.
  - A file's content given in place of its path, and a password inside a URL, are no longer shown.
  - A kubeconfig's private key no longer stays in the temporary folder after SIGTERM.
