"""Waits in the way that its argument names, for about a third of a second."""

import asyncio
import os
import queue
import subprocess
import sys
import threading
import time

SECONDS = 0.3


def contend():
    def spin():
        end = time.monotonic() + SECONDS
        while time.monotonic() < end:
            pass

    threading.Thread(target=spin).start()
    spin()


def lock():
    held = threading.Lock()
    held.acquire()
    threading.Timer(SECONDS, held.release).start()
    with held:
        pass


def take():
    items = queue.Queue()
    threading.Timer(SECONDS, items.put, [1]).start()
    items.get()


{
    "sleep": lambda: time.sleep(SECONDS),
    "asyncio": lambda: asyncio.run(asyncio.sleep(SECONDS)),
    "child": lambda: subprocess.run(["sleep", str(SECONDS)], check=True),
    "gil": contend,
    "lock": lock,
    "queue": take,
}[sys.argv[1]]()
os._exit(0)
