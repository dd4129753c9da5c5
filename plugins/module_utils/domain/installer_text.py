"""Recovers the description that an installer wrote, after someone has added marks or a note to it."""

from __future__ import annotations

import re

from ..core import marks
from ..core.model import Resource

_SEPARATORS = " \t\r\n,;:.!|-\u2013\u2014()[]\"'"
# Matches from the opening words of an installer's description to the end of that clause.
_INSTALLERS = re.compile(
    r"(?:Created by (?:cluster-api|OpenStack)|Cluster API managed|Added by openshift|Root volume for"
    r"|Additional block device for|Floating IP for|Kubernetes (?:external|[Ii]ngress)|Security [Gg]roup (?:for|created)"
    r"|\bfip-|provisioned-by=|snapshotted-by=).*?(?=[,;:.!]\s|\s[-|\u2013\u2014]|[(\[\n]|$)"
)


def installer_text(resource: Resource) -> str:
    """For example, "Created by cluster-api (keep)" gives "Created by cluster-api"."""
    pieces = marks.around_marks(resource.seen_description)
    if len(pieces) == 1:
        return resource.seen_description
    rest = "\n".join(pieces)
    installers = _INSTALLERS.search(rest)
    return (installers[0] if installers else rest).strip(_SEPARATORS)
