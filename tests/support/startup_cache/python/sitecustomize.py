"""Keeps compiled source by its hash. Python's zip importer and Ansible's collection loader write no .pyc files."""

import __future__

import _imp
import builtins
import gc
import marshal
import os
import sys
from importlib.util import source_hash

compile_afresh = builtins.compile
folder = os.environ.get("TEST_STARTUP_CACHE")


def compile_once(source, filename, mode, flags=0, dont_inherit=False, *more, **options):
    is_import = isinstance(source, bytes) and mode == "exec" and dont_inherit and not (flags or more or options)
    if not is_import:
        if not dont_inherit:  # the caller's `from __future__ import annotations`, not this file's
            flags |= sys._getframe(1).f_code.co_flags & __future__.annotations.compiler_flag
        return compile_afresh(source, filename, mode, flags, True, *more, **options)
    path = f"{folder}/{source_hash(source).hex()}.code"
    if os.path.exists(path):
        with open(path, "rb") as file:
            code = marshal.loads(file.read())
        _imp._fix_co_filename(code, os.fspath(filename))
        return code
    code = compile_afresh(source, filename, mode, dont_inherit=True)
    with open(part := f"{path}.{os.urandom(8).hex()}", "wb") as file:
        file.write(marshal.dumps(code))
    os.replace(part, path)
    return code


if folder:
    builtins.compile = compile_once
    gc.set_threshold(200_000, 20, 100)  # a short run mostly imports, which makes many objects and little garbage
