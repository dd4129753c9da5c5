"""Makes oslo.messaging's in-memory driver wait for a message, where it would poll twenty times a second."""

import threading
import time

from oslo_messaging._drivers import impl_fake

_arrival = threading.Condition()
_listener = threading.local()
_delivered = 0


class _Clock:
    """Stands in for the driver's `time` module: a sleep lasts until the next delivery."""

    time = staticmethod(time.time)

    @staticmethod
    def sleep(_seconds):
        with _arrival:
            if getattr(_listener, "seen", None) == _delivered:
                _arrival.wait(2)
            _listener.seen = _delivered


def install():
    deliver = impl_fake.FakeExchange.deliver_message

    def deliver_and_wake(*args, **kwargs):
        global _delivered
        deliver(*args, **kwargs)
        with _arrival:
            _delivered += 1
            _arrival.notify_all()

    impl_fake.FakeExchange.deliver_message = deliver_and_wake
    impl_fake.time = _Clock
