#!/usr/bin/python
# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for a module on the controller, and runs it from where the collection is installed.

Otherwise Ansible would scan, zip and compile the whole collection for every task, which takes longer than a preview.
"""

from __future__ import annotations

import importlib
import os
import sys

# Ansible ships what a module is seen to import. All of Ansible that the collection uses comes with this.
from ansible.module_utils import basic  # noqa: F401


def main() -> None:
    sys.path.insert(0, os.environ["CLUSTEROPS_COLLECTIONS"])
    name = os.environ["CLUSTEROPS_MODULE"].rpartition(".")[2]
    importlib.import_module(f"ansible_collections.clusterops.teardown.plugins.modules.{name}").main()


if __name__ == "__main__":
    main()
