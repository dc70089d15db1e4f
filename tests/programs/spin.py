"""Spends its time in known functions, in a forked child too."""

import os
import time


class Shape:
    def leaf(self):
        end = time.process_time() + 0.2
        while time.process_time() < end:
            sum(i * i for i in range(5000))


def in_child():
    Shape().leaf()
    os._exit(0)


def outer():
    if os.fork() == 0:
        in_child()
    Shape().leaf()
    os.wait()


outer()
