"""The faults to inject. Each function sets up one trial before its teardown starts."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import partial
from operator import methodcaller

from tests.integration.chaos.stages.base import Stage
from tests.integration.chaos.trial import Trial
from tests.lab.proxy import Exchange, Rule

Spoil = Callable[[Rule], Rule]
Aim = Callable[[Exchange], bool]
# The shortest teardown_timeout that leaves time to send a hung request again.
HANG_TIMEOUT = 20


def nth(number: int, fits: Aim) -> Aim:
    count = itertools.count(1)
    return lambda exchange: fits(exchange) and next(count) == number


def some_write(trial: Trial) -> Aim:
    number = 1 if trial.second_try else trial.draw.randint(1, trial.built.writes)
    trial.note(f"write {number}")
    return nth(number, trial.stage.is_write)


def some_request(trial: Trial) -> Aim:
    """Picks the request to disturb: a write, or any request at the start, in the middle or at the end of the run."""
    draw, writes = trial.draw, trial.built.writes
    if trial.second_try:
        return lambda exchange: True
    if draw.random() < 0.4:
        return some_write(trial)
    after = draw.choice([0, draw.randrange(1, writes), writes])
    number = draw.randint(1, trial.stage.listing if after in (0, writes) else 4)
    trial.note(f"request {number} after {after} writes")
    return nth(number, lambda exchange: sum(map(trial.stage.is_write, trial.proxy.exchanges)) >= after)


def spoil_requests(trial: Trial, aim: Aim, spoil: Spoil, span: str = "") -> None:
    """Disturbs the first request that `aim` picks. `span` says which later requests are disturbed too."""
    span = (
        span or trial.draw.choices(["once", "four in a row", "that path for good", "all from then on"], [9, 4, 2, 1])[0]
    )
    trial.note(span)
    if span in ("that path for good", "all from then on"):
        trial.timeout = trial.stage.short_timeout * (3 if trial.second_try else 1)
    hit: list[Exchange] = []

    def takes(exchange: Exchange) -> bool:
        if not hit and aim(exchange):
            trial.strike(f"{exchange.method} {exchange.path[:90]}")
        elif not hit or not _follows(span, hit, exchange):
            return False
        hit.append(exchange)
        return True

    spoil(trial.proxy.on(where=takes))


def _follows(span: str, hit: list[Exchange], exchange: Exchange) -> bool:
    if span == "that path for good":
        return (exchange.method, exchange.path, exchange.body) == (hit[0].method, hit[0].path, hit[0].body)
    return span == "all from then on" or (span == "four in a row" and len(hit) < 4)


def status(code: int, trial: Trial) -> None:
    headers = {"Retry-After": "1"} if code == 429 else {}
    trial.may_release = code == 403
    spoil_requests(trial, some_request(trial), methodcaller("answer", code, headers=headers))


def reset(trial: Trial) -> None:
    spoil_requests(trial, some_request(trial), Rule.reset)


def hang(trial: Trial) -> None:
    trial.timeout = HANG_TIMEOUT
    spoil_requests(trial, some_request(trial), Rule.hang, trial.draw.choice(["once", "all from then on"]))


def lost_reply(trial: Trial) -> None:
    spoil_requests(trial, some_write(trial), Rule.lose_reply, trial.draw.choice(["once", "four in a row"]))


def html(trial: Trial) -> None:
    code = trial.draw.choice([200, 200, 404, 502])
    trial.note(f"status {code}")
    spoil_requests(trial, some_request(trial), methodcaller("html", code))


def later_page(trial: Trial) -> None:
    aim = nth(1 if trial.second_try else trial.draw.randint(1, 4), trial.stage.use_small_pages(trial.proxy))
    code = trial.draw.choice([400, 403, 404, 500])
    trial.note(f"status {code}")
    spoil_requests(trial, aim, methodcaller("answer", code), trial.draw.choice(["once", "that path for good"]))


def sigkill(trial: Trial, after: int = 0) -> None:
    """Kills the teardown after a set number of writes, before it gets the reply to the last one."""
    after = after or (1 if trial.second_try else trial.draw.randint(1, trial.built.writes))
    count = itertools.count(1)

    def write(exchange, forward):
        number = next(count)
        if number < after:
            return forward()
        if number == after:
            forward()
            trial.strike(f"write {after}: {exchange.method} {exchange.path[:90]}")
            trial.teardowns[0].kill()
        trial.proxy.closed.wait()
        return None

    trial.proxy.on(where=trial.stage.is_write).do(write)


def two_at_once(trial: Trial) -> None:
    """Runs two teardowns. The second starts with the first, or during one of the first one's writes."""
    aim = some_write(trial) if trial.draw.random() < 0.5 else nth(1, lambda exchange: True)
    trial.proxy.on(where=aim).before(lambda _: trial.beside(trial.tear_down))


def neighbours_create(trial: Trial) -> None:
    create = partial(trial.admit, trial.stage.neighbours_create)
    trial.proxy.on(where=some_request(trial), times=1).before(lambda _: trial.beside(create))


def in_mid_run(name: str, trial: Trial) -> None:
    trial.proxy.on(where=trial.stage.is_cue, times=1).before(lambda _: trial.admit(getattr(trial.stage, name)))


INTRUSIONS = ("retain_mark", "stranger", "late_arrival")
FAULTS: dict[str, Callable[[Trial], None]] = {
    **{str(code): partial(status, code) for code in (401, 403, 409, 429, 500, 503)},
    **{f.__name__: f for f in (reset, hang, lost_reply, later_page, html, sigkill, two_at_once, neighbours_create)},
    **{name: partial(in_mid_run, name) for name in INTRUSIONS},
}


def faults_for(stage: Stage) -> list[str]:
    return [name for name in FAULTS if name not in INTRUSIONS or hasattr(stage, name)]
