"""Draws why resources were not deleted: one tree for each root cause, with what it blocks as its branches."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from ...core.rows import Key, key_of
from .markup import Markup, folded, tag
from .parts import Document, words

# If more siblings than this have the same kind and outcome, they share one box.
MOST_ALIKE = 3
# Further trees are collapsed.
MOST_TREES = 8
DEEPEST = 30


def picture(resources: Sequence[Document]) -> list[Markup]:
    trees = list(_Forest(resources).trees())
    if not trees:
        return []
    first, rest = trees[:MOST_TREES], trees[MOST_TREES:]
    more = [folded(f"{len(rest)} more", tag("div.holds", tag("ul", rest)))] if rest else []
    return [tag("h2", "Why each resource stays"), tag("div.holds", tag("ul", first)), *more]


class _Forest:
    def __init__(self, resources: Sequence[Document]) -> None:
        self.things = {key_of(resource): resource for resource in resources}
        self.held: dict[Key, list[Key]] = defaultdict(list)
        for resource in resources:
            for holder in resource["held_by"]:
                self.things.setdefault(key_of(holder), {**holder, "outcome": "stranger", "held_by": []})
                self.held[key_of(holder)].append(key_of(resource))
        self.children: dict[Key, list[Key]] = defaultdict(list)
        self.placed: set[Key] = set()

    def trees(self) -> Iterator[Markup]:
        """Draws each resource once. Root causes come first, then resources that block each other in a cycle."""
        for root in sorted(self.held, key=self._rank):
            if root not in self.placed:
                self._grow(root)
                if self.children[root]:
                    yield self._branch(root)

    def _rank(self, key: Key) -> tuple[bool, bool]:
        return bool(self.things[key]["held_by"]), self.things[key]["outcome"] == "retained"

    def _grow(self, root: Key) -> None:
        self.placed.add(root)
        queue = deque([(root, 0)])
        while queue:
            key, depth = queue.popleft()
            for child in self.held.get(key, ()):
                if child not in self.placed:
                    self.children[key].append(child)
                    # A child below the depth limit is not marked as placed, so it starts a new tree.
                    if depth < DEEPEST:
                        self.placed.add(child)
                        queue.append((child, depth + 1))

    def _branch(self, key: Key) -> Markup:
        alike: dict[tuple[str, str], list[Key]] = defaultdict(list)
        twigs = []
        for child in self.children[key]:
            if self.children[child]:
                twigs.append(self._branch(child))
            else:
                alike[self.things[child]["outcome"], child[0]].append(child)
        for (outcome, kind), leaves in alike.items():
            if len(leaves) > MOST_ALIKE:
                twigs.append(tag("li", _box(outcome, kind, f"{len(leaves)} of them")))
            else:
                twigs += [tag("li", self._node(leaf)) for leaf in leaves]
        return tag("li", self._node(key), tag("ul", twigs))

    def _node(self, key: Key) -> Markup:
        thing = self.things[key]
        others = len(thing["held_by"]) - 1
        note = f"also held by {others} more" if others > 0 else thing.get("reason", "") if others < 0 else ""
        return _box(thing["outcome"], thing["kind"], thing["name"] or thing["id"], note)


def _box(outcome: str, kind: str, name: str, note: str = "") -> Markup:
    # A blocker that is not in the report has no outcome to show. It belongs to someone else, or to the cloud.
    standing = "" if outcome == "stranger" else f" \N{MIDDLE DOT} {outcome}"
    return tag(f"div.node.{outcome}", tag("small", words(kind), standing), name, tag("small", note) if note else None)
