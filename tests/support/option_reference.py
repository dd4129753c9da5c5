"""Generates docs/options.md and the roles' documented options from the modules' own documentation: `make docs`."""

from __future__ import annotations

import ast
import re
import runpy
from collections import defaultdict
from functools import cache
from pathlib import Path

import yaml

from tests.support.environment import ROOT

MODULES = sorted(path.stem for path in (ROOT / "plugins/modules").glob("*.py"))

# For each role: the modules that get its variables, and the options of each that the role sets by itself.
_DNS = {"dns_cluster_records": ("state", "records", "api_addresses", "internal_addresses", "bastion_addresses")}
_CREDENTIALS = {"creds_check": ("for_create",)}
ROLES = {
    "teardown": {"cluster_teardown": ()},
    "before_delete": {"cluster_teardown": ("report_path", "plan_path")},
    "create": {"cluster_infrastructure": ("drained_node_id",), **_CREDENTIALS, **_DNS, "cluster_addon": ()},
    "infrastructure": {
        "cluster_infrastructure": (
            "before_remove_tasks",
            "drained_node_id",
        )
    },
    "credentials": _CREDENTIALS,
    "cluster_dns": _DNS,
    "cluster_addons": {"cluster_addon": ()},
    "purge": {"cluster_purge": ()},
    "reap": {"cluster_reap": ()},
}
# The options of cluster_addon that are variables. The others come from each entry of `addons`.
ADDON_VARIABLES = ("management_", "teardown_", "cluster_name")  # also cluster_namespace

# Ansible validates a role's variables only against the entry point that runs, and no tasks file has this name.
ENTRY_POINT = "module_options"
MARKER = "  # `make docs` generates the rest of this file from the modules' documentation.\n"

PAGE_START = """\
# Module options

`make docs` generates this page from the modules' own documentation. To see a module's examples and return values, run:

```sh
ansible-doc clusterops.teardown.cluster_teardown
```

Playbooks and roles take these options as variables of the same names. [Reference](reference.md) says which playbook
uses which module. Options that several modules take are listed once, under [Shared options](#shared-options).
"""


@cache
def documentation(module: str) -> dict:
    statements = ast.parse((ROOT / f"plugins/modules/{module}.py").read_text()).body
    assigned = {node.targets[0].id: node.value for node in statements if isinstance(node, ast.Assign)}
    return yaml.safe_load(ast.literal_eval(assigned["DOCUMENTATION"]))


@cache
def fragments(module: str) -> dict[str, dict]:
    """The options of each documentation fragment that the module extends, by the fragment's short name."""
    found = {}
    for reference in documentation(module).get("extends_documentation_fragment", ()):
        name = reference.removeprefix("clusterops.teardown.")
        file, _, part = name.partition(".")
        holder = runpy.run_path(str(ROOT / f"plugins/doc_fragments/{file}.py"))["ModuleDocFragment"]
        found[name] = yaml.safe_load(getattr(holder, part.upper() or "DOCUMENTATION"))["options"]
    return {name: options for name, options in found.items() if options}


def options_of(module: str) -> dict[str, dict]:
    options = {name: option for fragment in fragments(module).values() for name, option in fragment.items()}
    for name, own in (documentation(module).get("options") or {}).items():
        options[name] = options.get(name, {}) | own
    return options


def _markdown(description: str | list[str]) -> str:
    text = description if isinstance(description, str) else " ".join(description)
    text = re.sub(r"\b(?:RV|[CEMOPV])\(([^)]*)\)", r"`\1`", text)
    return re.sub(r"\b[BIU]\(([^)]*)\)", r"\1", text).replace("|", r"\|")


def _rows(options: dict[str, dict], parent: str = "") -> list[str]:
    rows = []
    for name, option in options.items():
        kind = option.get("type", "str") + (f" of {option['elements']}" if "elements" in option else "")
        default = "required" if option.get("required") else ""
        if "default" in option:
            default = f"`{yaml.safe_dump([option['default']], default_flow_style=True).strip()[1:-1]}`"
        text = _markdown(option["description"])
        for key in ("choices", "aliases"):
            if key in option:
                text += f" {key.title()}: {', '.join(f'`{value}`' for value in option[key])}."
        rows += [f"| `{parent}{name}` | {kind} | {default} | {text} |"]
        rows += _rows(option.get("suboptions", {}), f"{parent}{name}.")
    return rows


def _table(options: dict[str, dict]) -> str:
    return "\n".join(["| option | type | default | description |", "|---|---|---|---|", *_rows(options)])


def page() -> str:
    users, shared = defaultdict(list), {}
    for module in MODULES:
        for name, options in fragments(module).items():
            users[name].append(module)
            shared[name] = options
    parts = [PAGE_START.rstrip(), "## Modules"]
    for module in MODULES:
        document, options = documentation(module), options_of(module)
        groups = [name for name in fragments(module) if len(users[name]) > 1]
        own = {
            name: option
            for name, option in options.items()
            if all(shared[group].get(name) != option for group in groups)
        }
        links = ", ".join(f"[{group}](#{group.replace('.', '')})" for group in groups)
        parts += [f"### {module}", f"{document['short_description']}.", f"Shared options: {links}."]
        parts += [_table(own)] if own else []
    parts.append("## Shared options")
    for name in sorted(name for name in shared if len(users[name]) > 1):
        parts += [f"### {name}", _table(shared[name])]
    return "\n\n".join(parts) + "\n"


def _as_role_option(option: dict) -> dict:
    kept = {key: option[key] for key in ("description", "type", "elements", "choices", "default") if key in option}
    inner = {name: _as_role_option(sub) for name, sub in option.get("suboptions", {}).items()}
    return kept | ({"options": inner} if inner else {})


class _IndentedLists(yaml.SafeDumper):
    """Indents lists under their key, as ansible-lint requires."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def role_spec(role: str, current: str) -> str:
    """The role's argument_specs.yml: its handwritten start, then the options that it passes to its modules."""
    options: dict[str, dict] = {}
    for module, set_by_role in ROLES[role].items():
        for name, option in options_of(module).items():
            if name not in set_by_role and (module != "cluster_addon" or name.startswith(ADDON_VARIABLES)):
                options.setdefault(name, _as_role_option(option))
    modules = ", ".join(f"M(clusterops.teardown.{name})" for name in ROLES[role])
    entry = {
        "short_description": "More variables of the entry point main (documentation only)",
        "description": [
            f"The role passes these variables to {modules}.",
            "They are listed apart from C(main) so that only the modules validate them. Do not run this entry point.",
        ],
        "options": dict(sorted(options.items())),
    }
    text = yaml.dump({"argument_specs": {ENTRY_POINT: entry}}, Dumper=_IndentedLists, sort_keys=False, width=110)
    text = re.sub(r"\b(?:O|RV)\(", "C(", text)  # a role cannot link to an option that only its module has
    return current.partition(MARKER)[0] + MARKER + text.partition("\n")[2]


def generated_files() -> dict[Path, str]:
    specs = {role: ROOT / f"roles/{role}/meta/argument_specs.yml" for role in ROLES}
    return {ROOT / "docs/options.md": page()} | {
        path: role_spec(role, path.read_text()) for role, path in specs.items()
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text)
