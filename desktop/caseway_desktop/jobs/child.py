"""What runs in a child process. It never imports Qt."""

import contextlib
import importlib
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from typing import Any

from caseway import progress
from caseway.errors import CasewayError
from caseway_desktop.jobs import channel

KNOCK = b"?"
_PROGRESS_INTERVAL = 0.05


class ChildFault(RuntimeError):
    """A fault in a child. Its note says where, and holds none of the fault's message."""


class _Relay(progress.Monitor):
    def __init__(self, connection: Any) -> None:
        super().__init__()
        self._connection = connection
        self._lock = threading.Lock()
        self._last = (0.0, "")

    def send(self, *message: object) -> None:
        with self._lock:
            channel.send(self._connection, message)

    def on_progress(self, fraction: float, message: str) -> None:
        now, (then, said) = time.monotonic(), self._last
        if now - then > _PROGRESS_INTERVAL or message not in ("", said):
            self._last = (now, message or said)
            self.send("progress", fraction, message)

    def on_loss(self, step: int, loss: float) -> None:
        self.send("loss", step, loss)

    def on_partial(self, artifact: object) -> None:
        self.send("partial", artifact)

    def on_warning(self, message: str) -> None:
        self.send("warning", message)


def serve(connection: Any, preload: Sequence[str]) -> None:
    """Run one call after another until the window closes the pipe."""
    with contextlib.suppress(EOFError, ConnectionError, KeyboardInterrupt):
        for module in preload:
            if not connection.poll():
                importlib.import_module(module)
        while True:
            connection.send_bytes(connection.recv_bytes())
            _answer(connection)
            _release_memory()


def _release_memory() -> None:
    """Arrow would keep what a large job freed, for as long as the child stays idle."""
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()


def _answer(connection: Any) -> None:
    function, arguments = channel.receive(connection)
    relay = _Relay(connection)
    try:
        with progress.monitored(relay):
            relay.send("result", function(*arguments), relay.resolved)
    except (CasewayError, OSError) as error:
        relay.send("raised", error)
    except MemoryError:
        relay.send("raised", MemoryError())
    except Exception as error:
        # Its class may come from a library that the window must not import.
        failure = ChildFault(f"{type(error).__name__}: {error}")
        failure.add_note("".join([*traceback.format_tb(error.__traceback__), type(error).__name__]))
        relay.send("raised", failure)
