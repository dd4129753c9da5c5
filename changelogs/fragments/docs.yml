---
minor_changes:
  - The manual has a tutorial, a glossary and a generated list of all options.
  - "``ansible-doc -t role`` lists the variables that each role passes to its modules."
  - When a provider's library is missing, the message now uses Ansible's usual wording.
