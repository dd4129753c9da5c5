---
minor_changes:
  - >-
    ``owner_tags`` names the ``key=value`` marks of a cluster from any other installer, such as Terraform, on OpenStack and
    vSphere. A mark that also matches another cluster is refused, one such as ``env=prod`` needs an approved plan,
    and an approved plan is bound to the marks.
  - >-
    ``owner_tag_keys`` lets the listing, the inventory and the reaper take a key's value as a cluster's name.
  - >-
    ``teardown_scope: workloads`` deletes only what the running cluster made for itself, so that ``terraform destroy`` can
    finish. The report has the new field ``teardown_scope``.
