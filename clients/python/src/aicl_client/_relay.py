"""The relay's routes, as one agent calls them."""

import asyncio
import logging
import os
import random
import time
from collections.abc import Mapping
from typing import Any, cast
from urllib.parse import quote

import httpx

from . import _json, _loop
from ._errors import Refused, RelayError, Unavailable
from ._wire import Address, Answer, Message, Owed, Sent, Taking, Word

log = logging.getLogger("aicl_client")

# Seconds.
LONG_POLL = 25.0
HTTP_TIMEOUT = 30.0
LONGEST_PAUSE = 1.0
WORDS_LIFE = 5.0


class Relay:
    """Each call is safe to repeat, and is repeated for `patience` seconds while the relay is away."""

    def __init__(self, name: str, url: str | None, token: str | None, patience: float) -> None:
        self.name, self.patience = name, patience
        self.url = _checked_url(url or os.environ.get("AICL_RELAY") or "http://127.0.0.1:8700")
        self._headers = httpx.Headers({"Content-Type": "application/json"})
        if token := (os.environ.get("AICL_TOKEN", "") if token is None else token).strip():
            if not (token.isascii() and token.isprintable()):  # else the HTTP library quotes it in its error
                raise ValueError("the token has a character that cannot stand in an HTTP header")
            self._headers["Authorization"] = f"Bearer {token}"
        self._words: dict[str, Word] = {}
        self._words_expire = 0.0
        self._is_away = False

    async def send(self, conv: str, draft: Mapping[str, object], key: str, patience: float | None = None) -> Sent:
        try:
            sent = await self.call("POST", ["c", conv], {"as": self.name}, draft, key=key, patience=patience)
        except RelayError as error:
            if error.status == httpx.codes.BAD_REQUEST:
                raise Refused(error.reason) from None
            raise
        return cast(Sent, sent)

    async def read(self, conv: str, after: int, wait: float, patience: float | None = None) -> tuple[list[Message], int]:
        page = await self.call("GET", ["c", conv], {"format": "plain", "after": after}, wait=wait, patience=patience)
        return page["messages"], page["next"]

    async def owed(self, after: str | None) -> tuple[list[Owed], str]:
        """Returns all that this agent owes, once it differs from the list that `after` came with."""
        page = await self.call("GET", ["owed"], {"for": self.name, "after": after}, wait=LONG_POLL if after else 0)
        requests, cursor = page["requests"], page["next"]
        while page.get("more") and page["requests"]:
            page = await self.call("GET", ["owed"], {"for": self.name, "offset": len(requests)})
            requests = requests + page["requests"]
        return requests, cursor

    async def take(self, do: Address, body: object = None, wait: float = 0, only_in: str | None = None) -> Taking:
        query = {"as": self.name, "epoch": do.get("epoch"), "n": do["n"], "only_in": only_in}
        return cast(Taking, await self.call("POST", ["c", do["conv"], "take", do["id"]], query, body, wait=wait))

    async def answer(self, request: Address, answer: Answer) -> None:
        query = {"as": self.name, "epoch": request.get("epoch"), "n": request["n"]}
        await self.call("POST", ["c", request["conv"], "answer", request["id"]], query, answer)

    async def word(self, name: str, *, anew: bool = False, patience: float | None = None) -> Word:
        """Returns the declaration of a word, which has no kind if there is none."""
        if anew or time.monotonic() > self._words_expire:
            listing = await self.call("GET", ["words"], {}, patience=patience)
            self._words = {word["name"]: word for word in listing["words"]}
            self._words_expire = time.monotonic() + WORDS_LIFE
        return self._words.get(name, {"name": name})

    async def call(
        self,
        method: str,
        path: list[str],
        query: Mapping[str, str | float | None],
        body: object = None,
        *,
        key: str | None = None,
        wait: float = 0,
        patience: float | None = None,
    ) -> Any:
        url = "/".join([self.url, *(quote(part, safe="").replace(".", "%2E") for part in path)])
        params = {name: value for name, value in query.items() if value is not None}
        if wait > 0:
            params["wait"] = f"{wait:.3f}"
        content = None if body is None else _json.dumps(body)
        headers = self._headers.copy()
        if key is not None:
            headers["Idempotency-Key"] = quote(key)
        patience = self.patience if patience is None else patience
        timeout = wait + min(HTTP_TIMEOUT, max(patience, 2))
        give_up, pause = None, 0.05
        while True:
            try:
                response = await _loop.http().request(method, url, params=params, content=content, headers=headers, timeout=timeout)
                if not _is_passing(response):
                    self._is_away = False
                    return _body(response)
                cause = f"status {response.status_code}: {_reason(response)}"
            except httpx.RequestError as error:
                cause = f"{type(error).__name__} {error}".strip()
            give_up = give_up or time.monotonic() + patience
            if time.monotonic() >= give_up:
                raise Unavailable(f"the relay at {self.url} does not answer ({cause})")
            if not self._is_away:
                self._is_away = True
                log.warning("@%s: the relay at %s does not answer (%s); trying again for %g s", self.name, self.url, cause, patience)
            await asyncio.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, LONGEST_PAUSE)


def _checked_url(text: str) -> str:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or url.fragment:
        raise ValueError("the relay's address must be like http://HOST:PORT, with no password or query; give a token as token=")
    return text.rstrip("/")


def _is_passing(response: httpx.Response) -> bool:
    status = response.status_code
    return status == httpx.codes.TOO_MANY_REQUESTS or (response.is_server_error and status != httpx.codes.NOT_IMPLEMENTED)


def _body(response: httpx.Response) -> Any:
    if not response.is_success:
        raise RelayError(response.status_code, _reason(response))
    try:
        return _json.loads(response.content or "null")
    except ValueError:
        raise RelayError(response.status_code, "the answer is not JSON; is this the address of a relay?") from None


def _reason(response: httpx.Response) -> str:
    try:
        return "; ".join(response.json()["errors"])
    except (ValueError, KeyError, TypeError):
        return response.reason_phrase  # a proxy's page is left out, as it may repeat the headers
