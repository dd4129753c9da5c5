---
minor_changes:
  - >-
    ``configure_awx.yml`` sets up teams for requesters, approvers and administrators, updates the project, and gives each job
    a timeout. It takes ``awx_notifications`` and ``awx_registry_credential``. The create survey asks for the image, the flavor,
    the external network, the counts and an SSH key.
  - With ``allow_removal=false``, create refuses to remove a node, or to give an existing cluster an earlier expiry.
  - The roles add ``site_retain_tags`` and ``site_retain_ids`` to ``retain_tags`` and ``retain_ids``.
breaking_changes:
  - >-
    Run ``configure_awx.yml`` again after upgrading. The reaper's survey no longer asks for ``name_pattern`` or ``older_than``,
    and allows ``reap=true`` only with ``awx_reap=true``. Put ``name_pattern``, ``older_than``, ``max_clusters`` and
    ``delete_volumes`` in ``awx_extra_vars``. The scheduled reaper follows them, so check ``delete_volumes`` there.
  - >-
    The AWX template ``create`` takes only its survey's answers, and removes no node. Put other variables in ``awx_extra_vars``,
    and remove nodes from the command line.
  - >-
    The AWX templates check the certificates of vCenter and the management cluster. To skip a check, set
    ``vcenter_validate_certs`` or ``management_validate_certs`` to false in ``awx_extra_vars``.
bugfixes:
  - "``configure_awx.yml`` failed on a real AWX, at the reaper's schedule and at the approval node."
  - >-
    In AWX with ansible-core 2.19 or later, the approved delete called its plan damaged, and an answer such as ``007`` or ``no``
    was not read as text.
  - A survey's answer or default replaced ``retain_tags``, ``max_clusters`` and other variables of ``awx_extra_vars``.
  - In a sliced AWX job, ``max_clusters`` applied to each slice instead of the whole job.
  - "``awx_extra_vars`` did not reach the inventory of clusters."
