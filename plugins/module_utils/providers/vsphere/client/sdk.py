"""The only file that imports pyVmomi, so that every vSphere file can be imported when pyVmomi is not installed."""

from __future__ import annotations

import sys
from typing import Any

from ....core.errors import MissingLibrary

__all__ = ["SoapStubAdapter", "StubAdapterAccessorMixin", "VmomiSupport", "pbm", "require_pyvmomi", "vim", "vmodl"]


class _Placeholder(type):
    """Lets import-time code, such as a base class or a table of `vim.fault` types, run without pyVmomi."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls


try:
    from pyVmomi import SoapStubAdapter, VmomiSupport, pbm, vim, vmodl
    from pyVmomi.StubAdapterAccessorImpl import StubAdapterAccessorMixin
except ImportError:
    _missing: Any = _Placeholder("Missing", (), {})
    SoapStubAdapter = StubAdapterAccessorMixin = VmomiSupport = pbm = vim = vmodl = _missing


def require_pyvmomi() -> None:
    """The provider calls this first, so that no request is ever made with a placeholder."""
    if isinstance(vim, _Placeholder):
        raise MissingLibrary("pyvmomi", "reach vCenter", sys.executable)
