"""Messages between the window and its child processes.

Arrow and NumPy buffers travel beside the pickle as raw bytes. No copy of a client's data
touches the disk, and neither side holds the GIL for long.
"""

import pickle
from typing import Any

from caseway import progress

_PIECE = 1 << 20
_SMALL = 4096


def send(connection: Any, message: object) -> None:
    buffers: list[pickle.PickleBuffer] = []

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        # Being Python, this also lets the event loop run while many arrays are pickled.
        progress.checkpoint()
        if buffer.raw().nbytes < _SMALL:
            return True
        buffers.append(buffer)
        return False

    header = pickle.dumps(message, protocol=5, buffer_callback=stays_inside)
    parts = [memoryview(header), *(buffer.raw() for buffer in buffers)]
    connection.send([len(part) for part in parts])
    for part in parts:
        for start in range(0, len(part), _PIECE):
            progress.checkpoint()
            connection.send_bytes(part[start : start + _PIECE])


def receive(connection: Any) -> Any:
    import numpy as np

    # Unlike a bytearray, an empty array costs nothing until it is filled.
    header, *buffers = parts = [np.empty(size, np.uint8).data for size in connection.recv()]
    for part in parts:
        for start in range(0, len(part), _PIECE):
            progress.checkpoint()
            connection.recv_bytes_into(part, start)
    return pickle.loads(header, buffers=buffers)
