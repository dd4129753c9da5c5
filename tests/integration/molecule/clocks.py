"""Moves the cloud's clock, which the product reads from the Date of each reply."""

from datetime import datetime, timezone
from email.utils import format_datetime


def move_clock(proxy, by):
    def dated(_exchange, forward):
        reply = forward()
        others = [(name, value) for name, value in dict(reply.headers).items() if name.lower() != "date"]
        date = format_datetime(datetime.now(timezone.utc) + by, usegmt=True)
        reply.headers = type(reply.headers)([*others, ("date", date)])
        return reply

    proxy.on().do(dated)
