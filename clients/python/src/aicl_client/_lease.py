import asyncio
import contextlib
import secrets
import time
from collections.abc import Callable
from typing import Any, NoReturn

from ._errors import Error, Unavailable
from ._relay import Relay, log

RENEWALS_PER_TERM = 10
# So many renewals in a row must find no other process at work. After a restart, the relay knows of one only at its next renewal.
CALM_RENEWALS = 5


class Lease:
    """Holds an agent's name, so that one process serves and any others stand by."""

    def __init__(self, relay: Relay, seconds: int, is_busy: Callable[[], bool]) -> None:
        self._relay, self._seconds, self._is_busy = relay, seconds, is_busy
        self._holder = secrets.token_hex(16)
        self._renewed = asyncio.Event()
        self._is_alone = False
        self.held = asyncio.Event()

    async def keep(self) -> NoReturn:
        """Seeks or renews the lease until cancelled, or until the relay has been away beyond all patience."""
        answered, was_held = time.monotonic(), None
        while True:
            try:
                answer = await self._call("POST", seconds=self._seconds, busy=1 if self._is_busy() else None)
                answered = time.monotonic()
                if answer["held"] != was_held:
                    log.info("@%s %s", self._relay.name, "serves" if answer["held"] else "stands by, as another process holds its name")
                was_held = answer["held"]
            except Unavailable:
                if time.monotonic() - answered > self._relay.patience:
                    raise
                answer = {"held": False}
            self._is_alone = answer["held"] and not answer.get("others_busy")
            (self.held.set if answer["held"] else self.held.clear)()
            self._renewed.set()
            self._renewed.clear()
            await asyncio.sleep(self._seconds / RENEWALS_PER_TERM)

    async def alone(self) -> None:
        """Returns once no other live process of this agent can be running an action that was taken on before the call."""
        calm = 0
        while calm < CALM_RENEWALS:
            await self._renewed.wait()
            calm = calm + 1 if self._is_alone else 0

    async def release(self) -> None:
        with contextlib.suppress(Error):  # it runs out by itself
            await self._call("DELETE")

    async def _call(self, method: str, **query: int | None) -> Any:
        return await self._relay.call(method, ["names", self._relay.name, "lease"], {"holder": self._holder, **query}, patience=0)
