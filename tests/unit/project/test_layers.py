"""The six layers of plugins/module_utils: each imports only from itself and from those below it."""

import ast
import sys
from collections import Counter, defaultdict
from graphlib import TopologicalSorter

from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Role
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.registry import PROVIDERS
from tests.support.environment import ROOT

UTILS = ROOT / "plugins/module_utils"
RANKS = {"core": 0, "domain": 1, "makers": 2, "providers": 3, "operations": 4, "frontend": 5}
TREES = {path.relative_to(UTILS).with_suffix("").parts: ast.parse(path.read_text()) for path in UTILS.rglob("*.py")}


def imports():
    """Yields (importing file, imported file), each as a tuple of path parts. An outside package is a string."""
    for file, tree in TREES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name.partition(".")[0]) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield file, node.module.partition(".")[0]
            elif isinstance(node, ast.ImportFrom):
                base = (*file[: -node.level], *(node.module.split(".") if node.module else ()))
                yield from ((file, base if base in TREES else (*base, alias.name)) for alias in node.names)


OWN = [(file, imported) for file, imported in imports() if isinstance(imported, tuple)]
OUTSIDE = [(file, imported) for file, imported in imports() if isinstance(imported, str)]


def test_module_utils_holds_the_six_layers_and_nothing_else():
    assert {file[0] for file in TREES} == RANKS.keys()


def test_no_file_imports_from_a_layer_above_its_own():
    assert len(OWN) > 1000 and all(imported in TREES for _, imported in OWN)
    assert [(file, imported) for file, imported in OWN if RANKS[imported[0]] > RANKS[file[0]]] == []


def test_no_folders_import_each_other_in_a_circle():
    needs = defaultdict(set)
    for file, imported in OWN:
        needs[file[:-1]] |= {imported[:-1]} - {file[:-1]}

    assert len([*TopologicalSorter(needs).static_order()]) > len(RANKS)  # a circle raises CycleError, and names it


def test_the_core_needs_only_the_standard_library():
    assert {name for file, name in OUTSIDE if file[0] == "core"} - sys.stdlib_module_names == set()


def literals(tree):
    """The strings in a file's code, without the values of Role, some of which are spelt like a kind."""
    for statement in tree.body:
        if getattr(statement, "name", "") != Role.__name__:
            constants = (node.value for node in ast.walk(statement) if isinstance(node, ast.Constant))
            yield from (value for value in constants if isinstance(value, str))


def test_the_core_names_no_kind_provider_or_maker():
    names = {name for provider in PROVIDERS for name in (provider.name, *provider.kind_names)}
    names |= {"capo", "capi", "magnum", "openshift", "kops", "kubespray"}
    found = [(file, text) for file, tree in TREES.items() if file[0] == "core" for text in literals(tree)]

    assert {"server", "vm", "capi_cluster"} <= names and len(found) > 100
    assert [(file, text) for file, text in found if text in names or "floatingip" in text] == []


def test_the_core_reads_no_services_raw_record():
    assert [file for file, tree in TREES.items() if file[0] == "core" and ".facts" in ast.unparse(tree)] == []


def test_only_the_frontend_imports_ansible():
    assert {file[0] for file, name in OUTSIDE if name == "ansible"} == {"frontend"}


def test_no_two_classes_have_one_name():
    names = Counter(node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef))

    assert [name for name, count in names.items() if count > 1] == []


def test_no_maker_reads_a_services_raw_record():
    makers = {file: tree for file, tree in TREES.items() if file[0] == "makers"}

    assert [file for file, tree in makers.items() if ".facts" in ast.unparse(tree)] == []
