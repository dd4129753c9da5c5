---
# Any value but a clear "no" asks. The check of the variables then refuses one that is not a clear "yes" either.
teardown_needs_confirmation: >-
  {{ teardown_confirm | default(false) | string | trim | lower not in ['false', 'no', 'off', 'n', 'f', '0'] }}
teardown_asks: "{{ teardown_needs_confirmation and not ansible_check_mode }}"
