"""A few warm child processes, one job to a child."""

import contextlib
import multiprocessing
import threading
from collections.abc import Callable, Sequence
from typing import Any

from caseway import progress
from caseway.errors import CasewayError
from caseway_desktop.jobs import channel, child

_CANCEL_POLL_SECONDS = 0.03
_RELAYED: dict[str, Callable[..., None]] = {
    "progress": progress.report,
    "warning": progress.warn,
    "loss": progress.plot_loss,
    "partial": progress.publish,
}


class _Child:
    def __init__(self, preload: Sequence[str]) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, far_end = context.Pipe()
        self.process = context.Process(target=child.serve, args=(far_end, preload), daemon=True)
        self.process.start()
        far_end.close()

    def call(self, function: Callable[..., Any], arguments: Sequence[Any]) -> tuple[str, Any]:
        # A large call would block, beyond the reach of cancel, until a new child starts to read.
        self.connection.send_bytes(child.KNOCK)
        self._await_message()
        self.connection.recv_bytes()
        channel.send(self.connection, (function, arguments))
        while True:
            self._await_message()
            kind, *content = channel.receive(self.connection)
            if kind in _RELAYED:
                _RELAYED[kind](*content)
            else:
                progress.resolve(**content[1] if kind == "result" else {})
                return kind, content[0]

    def _await_message(self) -> None:
        while not self.connection.poll(_CANCEL_POLL_SECONDS):
            progress.checkpoint()

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


class ChildPool:
    def __init__(self, preload: Sequence[str], keep: int) -> None:
        self._preload = tuple(preload)
        self._keep = keep
        self._idle: list[_Child] = []
        self._lock = threading.Lock()
        self._closed = False
        self._preparation: Callable[[], None] | None = None
        self._prepared: _Child | None = None
        self._preparing: threading.Thread | None = None

    def warm(self) -> None:
        """Have a child ready for the next call."""
        with self._lock:
            if not self._idle and not self._closed:
                self._idle.append(_Child(self._preload))

    def prepare(self, preparation: Callable[[], None]) -> None:
        """Have one more child run a slow preparation, and from then on be the first choice.

        No job waits for it. If that child is ever ended, another takes its place.
        """
        with self._lock:
            if not self._closed:
                self._preparation, self._prepared = preparation, _Child(self._preload)
                self._preparing = threading.Thread(
                    target=self._await_preparation, args=(self._prepared, preparation), daemon=True
                )
                self._preparing.start()

    def _await_preparation(self, worker: _Child, preparation: Callable[[], None]) -> None:
        # Whatever fails here fails again, and is then reported, in the job that needs it.
        with contextlib.suppress(EOFError, OSError):
            worker.call(preparation, ())
            self._give_back(worker)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """From a job's thread, run a module-level function in a child and wait for its result.

        Progress and warnings come back to the job. Cancelling it ends and replaces the child.
        """
        progress.checkpoint()
        worker = self._take()
        try:
            kind, value = worker.call(function, arguments)
        except BaseException as error:
            worker.end()
            self._replace(worker)
            if isinstance(error, EOFError | ConnectionError):
                raise CasewayError(
                    "The work stopped unexpectedly, perhaps for lack of memory. "
                    "Nothing in the workspace was lost."
                ) from error
            raise
        self._give_back(worker)
        if kind == "raised":
            raise value
        return value

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().end()
        if self._prepared and self._preparing and self._preparing.is_alive():
            self._prepared.process.kill()
            self._preparing.join()
            self._prepared.end()

    def _replace(self, ended: _Child) -> None:
        self.warm()
        if ended is self._prepared and self._preparation:
            self.prepare(self._preparation)

    def _take(self) -> _Child:
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker.process.is_alive():
                    return worker
                worker.end()
        return _Child(self._preload)

    def _give_back(self, worker: _Child) -> None:
        with self._lock:
            self._idle.append(worker)
            # The last is taken first.
            self._idle.sort(key=lambda each: each is self._prepared)
            spare = [self._idle.pop(0) for _ in self._idle[0 if self._closed else self._keep :]]
        for each in spare:
            each.end()
