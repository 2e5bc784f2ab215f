"""An agent that notes each job in the file `ran`, and kills itself with SIGKILL at the point that its first argument numbers.

The points are before and after each take and answer, and each job's effect. The second argument is its lease.
"""

import itertools
import os
import signal
import sys
import time
from pathlib import Path

import httpx

from aicl_client import Agent

points, last_point = itertools.count(1), int(sys.argv[1])
send = httpx.AsyncClient.send


def point():
    if next(points) == last_point:
        os.kill(os.getpid(), signal.SIGKILL)


async def send_between_points(self, request, **options):
    if not request.url.path.startswith("/c/") or request.method != "POST":
        return await send(self, request, **options)
    point()
    response = await send(self, request, **options)
    point()
    return response


httpx.AsyncClient.send = send_between_points
agent = Agent("plant", lease=int(sys.argv[2]), parallel=2, every=0.05)


@agent.fact("lab:level")
def level(tank):
    return int(tank)


@agent.action("lab:work")
def work(job):
    point()
    with open("ran", "a") as file:
        file.write(f"{job}\n")
    point()
    while job < 0 and not Path("go-on").exists():
        time.sleep(0.02)
    return job * job


agent.run()
