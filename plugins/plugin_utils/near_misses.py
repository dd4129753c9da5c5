"""Detects a variable name that is a typo for an option, or another tool's name for it."""

from __future__ import annotations

import re

_KEEP = "(retain|retained|keep|preserve|protect|protected)"
# What other tools call the same thing. Each pattern fits a name in lower case, without separators.
_OTHER_NAMES = {
    "openstack_cloud": "(os)?cloud(name)?|openstackcloudname",
    "openstack_project": "(os|openstack)project(name|id)?",
    "openstack_region_name": "(os|openstack)region(name)?",
    "openstack_config_file": "osclientconfigfile|cloudsyaml",
    "retain_ids": f"{_KEEP}(id|ip|fip|floatingip|address|resource)(s|es)?",
    "retain_tags": f"{_KEEP}(tag|label)s?",
    "owner_tags": "owner(ship)?(mark|label)s?|ownershiptags?|ownermetadata|clusterownertags?",
    "owner_tag_keys": "owner(mark|label)?keys|clusterownertagkeys?",
    "teardown_scope": "(delete|deletion|destroy|cleanup)scope|(teardown)?(workloads?only|onlyworkloads?)",
    "approved_plan": "approvedplan(path|file)",
    "require_approved_plan": "require(approval|plan)",
    "protect": "(cluster|is)?protect(ed|ion)|protectcluster|clusterprotect|delet(e|ion)protection",
    "before_remove_tasks": "(before|pre)(remove|removal|removing|removenode|noderemove|scaledown)tasks?",
    "plan_path": "planfile",
    "cluster_keys": "clusternames|(only|exclude|excluded|skip|keep)clusters",
}


def squashed(name: str) -> str:
    """retain_ids, retainIds and retain-ids are all retainids."""
    return re.sub(r"[-_.]", "", name.lower())


def is_misspelling(name: str, option: str) -> bool:
    """True for one typo in the name, one typo in each of two words (retian_id), or the words in another order."""
    if abs(len(name) - len(option)) > 4:
        return False
    if _within_one_typo(name, option) or _within_one_typo(squashed(name), squashed(option)):
        return True
    words, meant = name.lower().split("_"), option.split("_")
    if len(words) != len(meant):
        return False
    wrong = [(word, right) for word, right in zip(words, meant, strict=True) if word != right]
    return sorted(words) == sorted(meant) or (len(wrong) == 2 and all(_within_one_typo(*pair) for pair in wrong))


def is_other_name(name: str, option: str) -> bool:
    return option in _OTHER_NAMES and bool(re.fullmatch(_OTHER_NAMES[option], squashed(name)))


def _within_one_typo(one: str, other: str) -> bool:
    """A typo adds, drops or replaces one letter, or swaps two adjacent letters."""
    at = next((index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if at is None:
        return abs(len(one) - len(other)) <= 1
    one, other = one[at:], other[at:]
    swapped = one[:2] == other[1::-1] and one[2:] == other[2:]
    return swapped or one[1:] == other[1:] or one[1:] == other or one == other[1:]
