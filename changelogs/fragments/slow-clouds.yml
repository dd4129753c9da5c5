---
breaking_changes:
  - >-
    kubernetes - an expired ``id-token`` of a kubeconfig's ``oidc`` auth-provider is no longer refreshed, because that could use
    up the refresh token that ``kubectl`` needs. Run any ``kubectl`` command before the play, or change to an exec plugin.
  - >-
    kubernetes - a kubeconfig's ``as``, ``as-groups``, ``as-uid`` and ``as-user-extra`` are honoured. Remove them to go on
    using the login's own rights.
bugfixes:
  - >-
    A slow login, a slow listing, a 429 and a 504 are waited for until ``teardown_timeout``, or Magnum's ``wait_timeout``,
    and the message names that variable. Other server errors are retried for 90 seconds. A connection that is refused or
    never made still fails fast.
  - A listing that meets a rate limit goes on from the same page.
  - openstack - ``api_timeout`` in ``clouds.yaml`` is honoured, and it and ``openstack_api_timeout`` also apply to the login.
  - openstack - load balancers can be listed where Octavia has no page limit.
  - openstack - the admin role is recognised in any case, such as ``Admin``.
  - openstack - ``%(project_id)s`` and ``%(user_id)s`` in an endpoint override are filled in.
  - clouddns - a stale federated login is reported as a refused login, and a 503 from its token service is retried.
  - kubernetes - an exec plugin that is missing or fails is named, and a ``socks5`` proxy works when PySocks is installed.
