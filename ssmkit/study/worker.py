"""A worker process: runs the tasks that its parent pipes in, and ends when that pipe does."""

import os
import pickle
import queue
import signal
import threading
import traceback
from typing import BinaryIO

from ssmkit.pipes import private_pipes


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C means
    requests, replies = private_pipes()
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()
    reply: tuple[object, Exception | None]
    while True:
        try:
            reply = pickle.loads(tasks.get())(), None
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply = None, error
        try:
            pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
        except OSError:
            os._exit(0)


def _listen(requests: BinaryIO, tasks: queue.SimpleQueue[bytes]) -> None:
    try:
        while True:
            tasks.put(pickle.load(requests))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
