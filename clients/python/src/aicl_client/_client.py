import asyncio
import atexit
import contextlib
import secrets
import time
from collections import deque
from collections.abc import AsyncGenerator, Generator, Mapping, Sequence
from typing import Any

from . import _loop
from ._errors import Error, Interrupted, Refused, RelayError, RequestFailed, Timeout
from ._relay import LONG_POLL, Relay, log
from ._wire import Message, Word, slots, without_unit

Arguments = Mapping[str, object]

# Seconds: the default for an answer; past it, for a refusal that says what was late; and for a withdrawal.
TIMEOUT = 60.0
SLACK = 1.0
WITHDRAWAL = 2.0


class Exchange:
    """One request, and the replies to it."""

    def __init__(self, relay: Relay, conv: str, act: str, word: str, arguments: Arguments | None, options: Mapping[str, object]) -> None:
        if options.get("if") == "":
            raise ValueError("the condition is empty; leave it out if there is none")
        self._relay, self._conv, self._act = relay, conv, act
        self._word: Word = {"name": word}
        self._draft = {name: value for name, value in options.items() if value not in (None, (), [])}
        self._draft |= {"act": act, "word": word, "in": dict(arguments or {})}
        self._unread: deque[Message] = deque()
        self._after, self._receiver, self._is_open = 0, "", False
        self.id, self.n = "", 0

    async def send(self, key: str | None = None, patience: float | None = None) -> None:
        self._word = await self._relay.word(self._word["name"], patience=patience)
        sending = asyncio.create_task(self._send(key or secrets.token_urlsafe(), patience))
        try:
            await asyncio.shield(sending)
        except asyncio.CancelledError:  # only a request whose id is known can be withdrawn
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(sending, WITHDRAWAL)
            raise

    async def _send(self, key: str, patience: float | None) -> None:
        sent = await self._relay.send(self._conv, self._draft, key, patience)
        self.id, self.n, self._after, self._is_open = sent["id"], sent["n"], sent["n"] - 1, True

    async def result(self, timeout: float, key: str | None = None) -> Any:
        if not timeout > 0:
            raise ValueError("the timeout must be a positive number of seconds")
        deadline = time.monotonic() + timeout + SLACK
        try:
            await self.send(key, min(timeout, self._relay.patience))
            with contextlib.suppress(Timeout):
                return self.value(await self.next(deadline))
            await self.withdraw()
            return self.value(await self.next(deadline))  # an answer may have come first
        except asyncio.CancelledError:
            await self.withdraw()
            raise

    async def next(self, deadline: float) -> Message:
        """Returns the next event of a sub, or the message that ends the request."""
        is_last_look = False
        while True:
            while self._unread:
                if self._counts(message := self._unread.popleft()):
                    return message
            if is_last_look:
                raise self._timeout()
            left = max(deadline - time.monotonic(), 0)
            messages, self._after = await self._relay.read(self._conv, self._after, min(left, LONG_POLL), min(left, self._relay.patience))
            self._unread.extend(messages)
            is_last_look = left == 0

    def _counts(self, message: Message) -> bool:
        if not self._receiver:  # reading starts at the request, whose receiver the relay may have chosen
            self._receiver = message["to"]
        if message["id"] == self.id and message["n"] > self.n:  # under another :conv; what replies to it is no answer
            raise RelayError(409, f"@{message['from']} has used the id {self.id} again, so its answer cannot be told")
        if message.get("reply") != self.id:
            return False
        if message.get("closes"):
            self._is_open = False
            return True
        is_event = self._act == "sub" and ("value" in message or "rows" in message)
        return message["from"] == self._receiver and (is_event or message["act"] == "clar")

    def value(self, message: Message) -> Any:
        reason = message.get("reason") or message["text"]
        if message["act"] == "fail":
            raise (Interrupted if message.get("interrupted") else RequestFailed)(message.get("code", "internal"), reason)
        if message.get("outcome") == "withdrawn" and message["from"] == self._relay.name:
            raise self._timeout()
        if message["act"] == "clar" or message.get("outcome", "succeeded") != "succeeded":
            raise Refused(reason, message.get("rule"))
        if "rows" not in message:
            value = without_unit(message.get("value"), self._word.get("ret"))
            return [] if value is None and "want" in self._draft else value
        columns = slots(self._word) | {"value": self._word.get("ret", {})}
        return [{name: without_unit(value, columns.get(name)) for name, value in row.items()} for row in message["rows"]]

    def _timeout(self) -> Timeout:
        risk = "; if it was taken on, it may still have its effect" if self._act == "do" else ""
        return Timeout(f"@{self._receiver} did not answer the {self._act} {self.id} of {self._word['name']} in time{risk}")

    async def withdraw(self) -> None:
        if self._is_open:
            self._is_open = False
            draft = {"act": "unsub"} if self._act == "sub" else {"act": "retract", "why": "the requester has stopped waiting"}
            try:
                await self._relay.send(self._conv, draft | {"reply": self.id}, secrets.token_urlsafe(), WITHDRAWAL)
            except Refused as refusal:  # as when it was answered meanwhile
                log.info("@%s did not withdraw %s in %s: %s", self._relay.name, self.id, self._conv, refusal.reason)
            except Error as error:
                log.warning("@%s could not withdraw %s in %s: %s", self._relay.name, self.id, self._conv, error)


class Requester:
    def __init__(
        self, name: str, *, conv: str | None = None, url: str | None = None, token: str | None = None, patience: float = 60
    ) -> None:
        """Sends as `name` in the conversation `conv`, by default one of that name.

        `url` and `token` default to $AICL_RELAY and $AICL_TOKEN. A relay that is away is tried for `patience` seconds.
        """
        self.name, self.conv = name, conv or name
        self._relay = Relay(name, url, token, patience)

    def _exchange(self, act: str, word: str, arguments: Arguments | None, options: Mapping[str, object]) -> Exchange:
        return Exchange(self._relay, self.conv, act, word, arguments, options)


def _deadline(timeout: float | None) -> float:
    return float("inf") if timeout is None else time.monotonic() + timeout


class Client(Requester):
    """Makes requests of other agents. Threads may share one, and it needs no closing."""

    def ask(
        self, word: str, arguments: Arguments | None = None, *, want: Sequence[str] = (), to: str | None = None, timeout: float = TIMEOUT
    ) -> Any:
        """Returns the value of a fact, or None. With parameters left open in `want`, returns a list of rows."""
        return _loop.run(self._exchange("ask", word, arguments, {"want": want, "to": to, "timeout": timeout}).result(timeout))

    def do(
        self,
        word: str,
        arguments: Arguments | None = None,
        *,
        condition: str | None = None,
        key: str | None = None,
        to: str | None = None,
        timeout: float = TIMEOUT,
    ) -> Any:
        """Has an action done if `condition`, in AICL, holds, and returns its result. The same `key` again joins the first request."""
        return _loop.run(self._exchange("do", word, arguments, {"if": condition, "to": to, "timeout": timeout}).result(timeout, key))

    def subscribe(
        self,
        word: str,
        arguments: Arguments | None = None,
        *,
        want: Sequence[str] = (),
        to: str | None = None,
        timeout: float | None = None,
    ) -> Generator[Any, None, None]:
        """Yields the value of a fact and each change, each within `timeout`. Closing it ends the subscription."""
        exchange = self._exchange("sub", word, arguments, {"want": want, "to": to})

        @atexit.register  # a generator that a variable still holds is closed too late
        def unsubscribe() -> None:
            _loop.run_to_clean_up(exchange.withdraw())

        try:
            _loop.run(exchange.send())
            while True:
                yield exchange.value(_loop.run(exchange.next(_deadline(timeout))))
        finally:
            atexit.unregister(unsubscribe)
            unsubscribe()


class AsyncClient(Requester):
    """As Client, for asyncio. To cancel a call withdraws its request."""

    async def ask(
        self, word: str, arguments: Arguments | None = None, *, want: Sequence[str] = (), to: str | None = None, timeout: float = TIMEOUT
    ) -> Any:
        """See Client.ask."""
        return await _loop.call(self._exchange("ask", word, arguments, {"want": want, "to": to, "timeout": timeout}).result(timeout))

    async def do(
        self,
        word: str,
        arguments: Arguments | None = None,
        *,
        condition: str | None = None,
        key: str | None = None,
        to: str | None = None,
        timeout: float = TIMEOUT,
    ) -> Any:
        """See Client.do."""
        exchange = self._exchange("do", word, arguments, {"if": condition, "to": to, "timeout": timeout})
        return await _loop.call(exchange.result(timeout, key))

    async def subscribe(
        self,
        word: str,
        arguments: Arguments | None = None,
        *,
        want: Sequence[str] = (),
        to: str | None = None,
        timeout: float | None = None,
    ) -> AsyncGenerator[Any, None]:
        """See Client.subscribe."""
        exchange = self._exchange("sub", word, arguments, {"want": want, "to": to})
        try:
            await _loop.call(exchange.send())
            while True:
                yield exchange.value(await _loop.call(exchange.next(_deadline(timeout))))
        finally:
            await _loop.call(exchange.withdraw())
