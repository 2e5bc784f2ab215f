"""One thread does all HTTP, so plain and async callers share the code, and a caller that blocks stops no lease."""

import asyncio
import concurrent.futures
import os
import sys
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

import httpx

T = TypeVar("T")

# Seconds that a cancelled call is given to withdraw what it sent.
CLEAN_UP = 5.0


class _Thread:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        # Each long poll takes a connection, and must not keep an answer from getting one.
        self.http = httpx.AsyncClient(limits=httpx.Limits(max_connections=None, max_keepalive_connections=20))
        threading.Thread(target=self.loop.run_forever, name="aicl-client", daemon=True).start()


_threads: dict[int, _Thread] = {}  # by process, as a thread does not survive a fork
_lock = threading.Lock()


def _thread() -> _Thread:
    if (pid := os.getpid()) not in _threads:
        with _lock:
            if pid not in _threads:
                _threads[pid] = _Thread()
    return _threads[pid]


def http() -> httpx.AsyncClient:
    return _thread().http


def _start(work: Coroutine[Any, Any, T]) -> tuple[concurrent.futures.Future[T], concurrent.futures.Future[None]]:
    """Returns the result of the work, and its end, which comes later if the result is cancelled."""
    ended: concurrent.futures.Future[None] = concurrent.futures.Future()

    async def tracked() -> T:
        try:
            return await work
        finally:
            ended.set_result(None)

    return asyncio.run_coroutine_threadsafe(tracked(), _thread().loop), ended


def run(work: Coroutine[Any, Any, T]) -> T:
    """Does the work on the shared thread, and blocks. Ctrl-C cancels it."""
    result, ended = _start(work)
    try:
        return result.result()
    finally:
        if result.cancel():
            concurrent.futures.wait([ended], CLEAN_UP)


def run_to_clean_up(work: Coroutine[Any, Any, None]) -> None:
    """As run, for a finalizer, which the collector may call on the shared thread itself or once that has stopped."""
    if sys.is_finalizing():
        work.close()
    else:
        concurrent.futures.wait([_start(work)[1]], CLEAN_UP)


async def call(work: Coroutine[Any, Any, T], clean_up: float = CLEAN_UP) -> T:
    """As run, for a caller on any other event loop."""
    result, ended = _start(work)
    try:
        return await asyncio.wrap_future(result)
    except asyncio.CancelledError:
        result.cancel()
        await asyncio.wait([asyncio.wrap_future(ended)], timeout=clean_up)
        raise
