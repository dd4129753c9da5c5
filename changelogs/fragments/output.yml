---
minor_changes:
  - The roles print a plan or result as plain, coloured text that names the cloud and project and folds parts under their parent.
    ``-v`` adds ids and evidence. The new module ``show_summary`` prints it.
  - The report has ``causes``, with one entry for each thing that a person must act on, and the audit record ``run``.
    Each resource has ``lost``, ``holds_data`` and ``part_of``.
  - "``teardown_confirm=true`` shows the plan, asks for the cluster's name at the terminal, and applies only that plan."
  - "``report_path`` takes a list, and ``change_reference`` puts free text into the audit record."
  - The HTML report opens with who asks, the plan's checksum and expiry, and what will be destroyed. It can be printed and signed.
  - The roles publish ``approved_plan_by_cluster`` and, in AWX, ``teardown_reports``.
  - Progress lines count deleted resources, as the summary does, and no longer count steps.
  - The summary and diff of a create show flavors, images, sizes, DNS records, and the old and new value of what changes.
    ``cluster_infrastructure`` returns ``causes``, and ``dns_cluster_records`` returns a ``summary`` with ``state=present`` too.
  - The diff shows an address that stays but is disassociated.
breaking_changes:
  - A ``report_path`` or ``plan_path`` that another cluster of the same run has used is refused, where it used to be overwritten.
    Put ``cluster_name`` or ``inventory_hostname`` in the path.
  - The lines of ``summary`` and a role's failure message are worded differently. In scripts, read ``report.causes`` and ``report.resources``.
bugfixes:
  - A preview of ``magnum_cluster_template`` followed by a cluster that uses the new template succeeds.
  - A run with an approved plan names the cause that its preview named. It used to say only that a resource was not approved.
