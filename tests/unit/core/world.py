"""A seeded random cloud in memory. It enforces its own links, and records every loss."""

import random
import threading
from dataclasses import replace

from ansible_collections.clusterops.teardown.plugins.module_utils.core import errors
from ansible_collections.clusterops.teardown.plugins.module_utils.core.cluster import Cluster
from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.capabilities import (
    DeletesLater,
    Markable,
    SharesReads,
    Sparing,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import (
    Context,
    Provider,
    Rights,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.core.execution.engine import Teardown
from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Link, LinkType, Ref, Resource
from ansible_collections.clusterops.teardown.plugins.module_utils.core.ownership.findings import Claim, OwnedViaParent
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request

KINDS = ("quick", "slow", "data")
OURS, THEIRS = "cluster-owner=prod", "cluster-owner=prod-2"
KEEP_MARKS = ("retain", "RETAIN=x", "retain-until=2999-01-01", "retain-until=soon")


def random_resources(seed, size=None):
    """Links point only from lower ids to higher ones, so the graph has no cycle, as in a real cloud."""
    draw = random.Random(seed)
    refs = [Ref(draw.choice(KINDS), str(number)) for number in range(size or draw.randint(1, 14))]
    resources, taken = [], set()
    for number, ref in enumerate(refs):
        tags = [draw.choices([OURS, THEIRS, "unmarked"], [7, 1, 2])[0]]
        tags += [draw.choice(KEEP_MARKS)] if draw.random() < 0.1 else []
        later = refs[number + 1 : number + 8]
        links = [
            Link(
                ref,
                draw.choices([LinkType.USES, LinkType.KEEPS, LinkType.WANTS, LinkType.PRECEDES], [6, 2, 1, 1])[0],
                other,
            )
            for other in draw.sample(later, min(len(later), draw.randint(0, 2)))
        ]
        used = [link.target for link in links if link.link_type is LinkType.USES]
        facts = {}
        if used and "unmarked" in tags and draw.random() < 0.6:
            facts["evidence_source"] = draw.choice([*used, *refs[max(0, number - 2) : number]])
        if len(links) == 1 and used and draw.random() < 0.4:
            links.append(Link(used[0], LinkType.TAKES, ref))
        elif used and used[0] not in taken and used[0].kind == "data" and draw.random() < 0.5:
            links.append(Link(ref, LinkType.TAKES_UNLESS_SPARED, used[0]))
            taken.add(used[0])
        fields = {"holds_data": ref.kind == "data", "obstacle": "locked" if draw.random() < 0.03 else ""}
        resources.append(
            Resource("memory", ref, tags=tuple(tags), links=tuple(links), facts=facts, markable=True, **fields)
        )
    # A cascade goes one level deep, and a disk is not part of anything else.
    parts = {link.target for r in resources for link in r.links if link.link_type is LinkType.TAKES}
    return [replace(r, links=tuple(link for link in r.links if _plausible(link, parts, taken))) for r in resources]


def _plausible(link, parts, disks):
    if link.link_type is LinkType.TAKES:
        return not {link.source, link.target} & disks
    return link.link_type is not LinkType.TAKES_UNLESS_SPARED or link.source not in parts


def maker(maker_input):
    for resource in maker_input.graph:
        for tag in resource.tags:
            if tag.startswith("cluster-owner="):
                yield Claim(resource.ref, Cluster(tag.partition("=")[2]), tag)
        if evidence_source := resource.facts.get("evidence_source"):
            yield OwnedViaParent(resource.ref, (evidence_source,), "linked")


class Expectation:
    """Works out by brute force, independently of the engine, which resources must be deleted and which must stay."""

    def __init__(self, resources, delete_volumes):
        everything = {resource.ref: resource for resource in resources}
        links = [link for resource in resources for link in resource.links]
        self.owned = self._grow(
            {ref for ref, resource in everything.items() if OURS in resource.tags},
            lambda found: {
                ref for ref, resource in everything.items() if resource.facts.get("evidence_source") in found
            },
        )
        marked = {ref for ref in self.owned if set(KEEP_MARKS) & set(everything[ref].tags)}
        needing_ours = self._grow(
            self.owned,
            lambda found: {
                x.source for x in links if x.target in found and x.link_type in (LinkType.USES, LinkType.KEEPS)
            },
        )
        marked |= {ref for ref in needing_ours if set(KEEP_MARKS) & set(everything[ref].tags)}
        marked |= {ref for ref in self.owned if everything[ref].holds_data and not delete_volumes}
        self.retained = self._grow(
            marked,
            lambda found: {
                x.target
                for x in links
                if x.source in found and x.link_type in (LinkType.USES, LinkType.KEEPS, LinkType.WANTS)
            },
        )
        stuck = (everything.keys() - self.owned) | self.retained | {r for r in self.owned if everything[r].obstacle}

        def held_by(found):
            blocked = (found & self.owned) - self.retained
            needs = {x.target for x in links if x.source in found and x.link_type in (LinkType.USES, LinkType.KEEPS)}
            waits = {x.target for x in links if x.source in blocked and x.link_type is LinkType.PRECEDES}
            return needs | waits | {x.source for x in links if x.target in found and x.link_type is LinkType.TAKES}

        self.staying = self._grow(stuck, held_by)
        self.going = everything.keys() - self.staying
        self.complete = not (self.staying & self.owned) - self.retained

    @staticmethod
    def _grow(found, more):
        while not more(found) <= found:
            found = found | more(found)
        return found


class World(Provider):
    name = "memory"

    def __init__(self, resources, seed=0, fault_rate=0.0):
        self.resources = {resource.ref: resource for resource in resources}
        self.draw, self.fault_rate, self.lock = random.Random(seed), fault_rate, threading.RLock()
        self.spared, self.writes, self.out_of_order = set(), [], []
        # After this many writes every request fails, as if the process had been killed.
        self.writes_left = None
        self.before_request = lambda: None
        self.kinds = [MemoryKind(self, name) for name in KINDS]

    def connect(self):
        pass

    def place(self):
        return {}

    def rights(self):
        return Rights()

    def tear_down(self, check=False, **options):
        context = Context.start(Request.parse({"cluster_name": "prod", "teardown_timeout": 60, **options}, check))
        self.guard = context.guard
        return Teardown([self], [maker], context).run()

    def request(self, action, write=None):
        with self.lock:
            self.before_request()
            if write:
                self.guard.allow(write)
            if self.writes_left == 0:
                raise errors.WriteRefused("killed")
            fault = self.draw.choice(["503", "409", "403", "lost"]) if self.draw.random() < self.fault_rate else None
            if fault and fault != "lost":
                raise {"503": errors.Retryable, "409": errors.Conflict, "403": errors.Forbidden}[fault](fault)
            result = action()
            if write:
                self.writes.append(write)
                self.writes_left = self.writes_left and self.writes_left - 1
            if fault:
                raise errors.Retryable("the reply was lost")
            return result

    def links(self):
        every = [link for resource in self.resources.values() for link in resource.links]
        return [link for link in every if link.source in self.resources and link.target in self.resources]

    def remove(self, ref):
        if ref not in self.resources:
            raise errors.Gone("404")
        doomed = {ref}
        while more := {x.target for x in self.links() if x.source in doomed and x.link_type is LinkType.TAKES} - doomed:
            doomed |= more
        users = [
            x for x in self.links() if x.link_type is LinkType.USES and x.target in doomed and x.source not in doomed
        ]
        if users:
            self.out_of_order += users
            raise errors.Blocked(f"in use by {users[0].source}")
        disks = {x.target for x in self.links() if x.source in doomed and x.link_type is LinkType.TAKES_UNLESS_SPARED}
        busy = {x.target for x in self.links() if x.link_type is LinkType.USES and x.source not in doomed}
        for gone in doomed | (disks - self.spared - busy):
            del self.resources[gone]


class MemoryKind(DeletesLater, Markable, SharesReads, Sparing):
    protects = frozenset(KINDS)

    def __init__(self, world, name):
        self.world, self.name, self.asynchronous = world, name, name == "slow"

    def list(self):
        return self.world.request(lambda: [r for r in self.world.resources.values() if r.kind == self.name])

    def reread(self, resources):
        return self.world.request(
            lambda: [self.world.resources[r.ref] for r in resources if r.ref in self.world.resources]
        )

    def gathers_reads(self, listed):
        return listed % 2 == 0

    def delete(self, resource):
        self.world.request(lambda: self.world.remove(resource.ref), f"delete {resource.id}")

    def spare(self, resource, refs):
        self.world.request(lambda: self.world.spared.update(refs), f"spare {resource.id}")

    def mark(self, resource, add, remove=()):
        def write():
            now = self.world.resources.get(resource.ref)
            if now is None:
                raise errors.Gone("404")
            self.world.resources[resource.ref] = replace(now, tags=tuple({*now.tags, *map(str, add)}))

        self.world.request(write, f"mark {resource.id}")
