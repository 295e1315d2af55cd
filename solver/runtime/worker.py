"""A pool's child process: pickled jobs come on standard input, and their outcomes go back."""

import os
import pickle
import queue
import sys
import threading
import traceback

from solver.runtime.progress import Progress


def serve() -> None:
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever a job prints must not land among the replies.
    os.dup2(2, 1)
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    while True:
        request = requests.get()
        try:
            reply = pickle.dumps((pickle.loads(request)(Progress()), None))
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply = pickle.dumps((None, error))
        replies.write(reply)
        replies.flush()


def _listen(requests: "queue.SimpleQueue[bytes]") -> None:
    """The pipe closes however the parent ends, and then so does this process, even in mid-job."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
