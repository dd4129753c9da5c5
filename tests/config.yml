---
# Read by ansible-test. The modules need the same Python as the controller: 3.10 or later.
modules:
  python_requires: controller
