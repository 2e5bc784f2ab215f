"""Whoever is killed, each request gets one answer, no action runs twice, and a done means that it ran."""

import os
import random
import signal
import time
from collections import Counter
from concurrent.futures import wait

import pytest
from conftest import TESTS, eventually

from aicl_client import Interrupted

SEED = int(os.environ.get("KILL_SEED", "1"))
KILLS = 5
JOBS = 30


def start_worker(relay, last_point=0, lease=1):
    return relay.spawn("plant", TESTS / "worker.py", str(last_point), str(lease))


def ran(relay):
    file = relay.folder / "ran"
    return Counter(map(int, file.read_text().split())) if file.exists() else Counter()


def request(relay, later, job):
    """Starts an ask, and a do that needs a fact of the agent for every other job."""
    ann, options = relay.client(), {"to": "plant", "timeout": 120}
    condition = f'(= (lab:level "{job}") {job}L)' if job % 2 else None
    ask = later(ann.ask, "lab:level", {"tank": str(job)}, **options)
    return ask, later(ann.do, "lab:work", {"job": job}, condition=condition, **options)


def check(relay, calls, kills):
    interrupted = 0
    for job, (ask, do) in enumerate(calls):
        assert ask.result() == job
        if isinstance(do.exception(), Interrupted):
            interrupted += 1
            assert ran(relay)[job] <= 1
        else:
            assert (do.result(), ran(relay)[job]) == (job * job, 1)
    assert interrupted <= 2 * kills  # only what was under way, at most two at a time

    messages = relay.messages()
    requests = [m for m in messages if m["from"] == "ann"]
    assert Counter(m["act"] for m in requests) == {"ask": len(calls), "do": len(calls)}
    for sent in requests:
        replies = [m["act"] for m in messages if m.get("reply") == sent["id"]]
        assert replies in ([["tell"]] if sent["act"] == "ask" else [["ok", "done"], ["ok", "fail"]]), sent["text"]
    assert not [m for m in messages if "coop:outcome" in m["text"]]
    assert relay.get("/c/ann/check").text.strip() == "clean"
    print(f"{kills} kills, {2 * len(calls)} requests, {interrupted} interrupted")


def test_the_agent_is_killed(relay, later):
    points = random.Random(f"{SEED} {relay.has_tokens}")
    calls = []
    for _ in range(KILLS):
        calls += [request(relay, later, len(calls) + i) for i in range(JOBS // KILLS)]
        assert start_worker(relay, points.randint(1, 8 * JOBS // KILLS)).wait(60) == -signal.SIGKILL
    start_worker(relay)
    check(relay, calls, KILLS)


def test_the_relay_is_killed_under_two_processes(relay, later):
    points = random.Random(f"{SEED} {relay.has_tokens}")
    workers = [start_worker(relay, lease=3), start_worker(relay, lease=3)]
    calls = []
    for _ in range(KILLS):
        wait(call for pair in calls for call in pair)
        length = len(relay.messages()) + points.randint(1, 4 * JOBS // KILLS)
        calls += [request(relay, later, len(calls) + i) for i in range(JOBS // KILLS)]
        wait_for_length(relay, length)
        relay.kill()
        relay.start()
    check(relay, calls, KILLS)
    assert [worker.poll() for worker in workers] == [None, None]


def wait_for_length(relay, length):
    seen, deadline = 0, time.monotonic() + 60
    while seen < length:
        assert time.monotonic() < deadline
        seen = relay.get("/c/ann", after=seen, wait=1).json()["next"]


@pytest.mark.parametrize("relay", ["tokens"], indirect=True)
def test_a_standby_that_wins_the_name_leaves_a_running_action_alone(relay, later):
    first = start_worker(relay, lease=4)
    slow = later(relay.client().do, "lab:work", {"job": -3}, to="plant")
    eventually(lambda: ran(relay))
    start_worker(relay, lease=4)

    def has_standby_won():
        """Stops the first process for as long as the standby needs to get the name from a new relay."""
        first.send_signal(signal.SIGSTOP)
        relay.kill()
        relay.start()
        deadline = time.monotonic() + 1
        while not (held := relay.get("/names/plant").json()["held"]) and time.monotonic() < deadline:
            time.sleep(0.005)
        first.send_signal(signal.SIGCONT)
        return held

    eventually(has_standby_won)
    assert relay.client().do("lab:work", {"job": 2}, to="plant") == 4
    time.sleep(4)  # twice what the standby waits before it reports an interruption
    assert not slow.done()
    (relay.folder / "go-on").touch()
    assert slow.result() == 9 and ran(relay) == {-3: 1, 2: 1}
