"""Keeps the tests' Python programs on loopback. Python imports this from PYTHONPATH.

Any other address is refused, and noted in the file that STRAY_LOG names. So is listening, if
NO_LISTENING is set.
"""

import os
import socket
import sys
from typing import Any, NoReturn

LOOPBACK = ("127.0.0.1", "::1", "localhost")
LOOK_UPS = ("socket.getaddrinfo", "socket.gethostby")


def refuse(what: object) -> NoReturn:
    with open(os.environ["STRAY_LOG"], "a", encoding="utf-8") as log:
        print(sys.argv[:2], what, file=log)
    raise PermissionError(f"the tests do not allow {what}")


def audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        # A Unix socket has a name in place of a tuple.
        if isinstance(arguments[1], tuple) and arguments[1][0] not in LOOPBACK:
            refuse((event, arguments[1]))
    elif event.startswith(LOOK_UPS) and arguments[0] not in LOOPBACK:
        refuse((event, arguments[0]))


sys.addaudithook(audit)
if "NO_LISTENING" in os.environ:
    socket.socket.listen = lambda *_: refuse("listen")
