---
major_changes:
  - The new role ``create`` does all that ``create_cluster.yml`` does.
breaking_changes:
  - >-
    The role ``teardown`` now does all that ``delete_cluster.yml`` does. It runs ``before_delete_tasks``, prints the summary,
    and fails when the run is refused or incomplete. A ``report`` role after it prints nothing more, and can be removed.
    To go on after a failure, put the role in a ``block`` with a ``rescue``.
  - >-
    The roles ``teardown`` and ``before_delete`` reach the cloud from the controller, and a relative path starts where the
    command was typed, as in the playbooks. For a path beside your playbook, use ``playbook_dir``.
    To tear down from another machine, call the module ``cluster_teardown`` there.
  - >-
    The playbooks and roles refuse a variable that looks like a wrong name for a protective option (``retian_ids``, ``cloud``),
    asks for a preview (``dry_run=true``), or belongs to another playbook and seems to narrow this one
    (``name_pattern`` in a teardown, ``require_approved_plan`` in a create). List your own such variables in ``ignore_variables``.
  - >-
    A name or id that arrives as a number or a boolean, such as ``cluster_name: 1.10`` or ``flavor: 2``, is refused.
    Put it in quotes.
  - >-
    An empty or null ``approved_plan`` is refused, where it used to allow every delete.
    To delete without a plan, leave the variable out, or pass ``omit`` to the module.
  - >-
    A playbook fails when ``--limit`` leaves out ``localhost``, where it used to do nothing and exit 0.
    Add ``localhost`` to the limit.
  - >-
    ``reap_inventory.yml`` refuses a ``report_path`` that all its hosts would overwrite.
    Put ``inventory_hostname`` in the path.
security_fixes:
  - A resource whose name starts with ``#jinja2:`` no longer makes a plan run as a template when it is passed as a variable.
  - The inventory plugin no longer prints a tag's terminal escapes.
bugfixes:
  - "``reap_inventory.yml`` fails when its inventory could not be listed, and honours ``max_clusters: 0``."
  - A progress file that cannot be written no longer stops a teardown.
  - A plan is dated and expires by the cloud's clock.
