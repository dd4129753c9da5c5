---
# Any value but a clear "no" asks. The check of the variables then refuses one that is not a clear "yes" either.
teardown_asks: >-
  {{ not ansible_check_mode
     and teardown_confirm | default(false) | string | trim | lower not in ['false', 'no', 'off', 'n', 'f', '0'] }}
