"""Where a fault happened, without its message, which may quote a client's data."""

import contextlib
import sys
import traceback
from datetime import datetime

from caseway_desktop.jobs.child import ChildFault
from caseway_desktop.private_folder import private_folder

_MOST_BYTES = 200_000


def record(error: BaseException) -> None:
    places = "".join(traceback.format_tb(error.__traceback__))
    cause = error.__notes__[0] if isinstance(error, ChildFault) else type(error).__name__
    entry = f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{places}{cause}\n\n"
    print(entry, file=sys.stderr)
    with contextlib.suppress(OSError):
        log = private_folder() / "errors.log"
        earlier = log.read_bytes()[-_MOST_BYTES:] if log.exists() else b""
        log.write_bytes(earlier + entry.encode())
