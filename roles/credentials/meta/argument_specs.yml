---
argument_specs:
  main:
    short_description: Check the credentials of every provider in use
    description:
      - Every option of M(clusterops.teardown.creds_check) is a variable of this role, and is checked by that module.
      - The result is registered as C(credentials_result). The role fails unless every provider passes.
    options:
      credentials_for_create:
        description: The check opens a create, so the status record may say that provisioning has not begun.
        type: bool
        default: false
