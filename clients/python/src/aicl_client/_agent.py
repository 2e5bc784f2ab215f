import asyncio
import contextlib
import signal
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, NoReturn, TypeVar

from . import _loop
from ._errors import Refused, RelayError, Unavailable
from ._handler import Handler, Kind, Request, deliver
from ._lease import Lease
from ._relay import Relay, log
from ._wire import Answer, Need, Owed, Taking, slots

F = TypeVar("F", bound=Callable[..., object])
Key = tuple[str, int, int]  # a request's conversation, epoch and position

# Seconds: for running actions when the agent stops, and between two looks at a do that waits.
GRACE = 30.0
LONGEST_WAIT = 10.0
# So many waiting dos keep a connection open to go on at once. The others look after doubling pauses.
WATCHERS = 32


class Agent:
    """Serves facts and actions under one name."""

    def __init__(
        self,
        name: str,
        *,
        url: str | None = None,
        token: str | None = None,
        only_in: str | None = None,
        parallel: int = 8,
        every: float = 10,
        timeout: float = 600,
        lease: int = 10,
        patience: float = 3600,
    ) -> None:
        """`url` and `token` default to $AICL_RELAY and $AICL_TOKEN. Times are in seconds.

        only_in: the one conversation in which it takes actions on.
        parallel: how many actions run at once, and apart from those how many facts.
        every: how often the fact of a subscription is read.
        timeout: how long a function may take.
        lease: how long its name stays taken after the process is killed.
        patience: how long a relay that is away is tried.
        """
        if min(parallel, every, timeout, lease) <= 0:
            raise ValueError("parallel, every, timeout and lease must be positive")
        self.name, self.only_in = name, only_in
        self.parallel, self.every, self.timeout, self.lease = parallel, every, timeout, lease
        self._relay = Relay(name, url, token, patience)
        self._handlers: dict[str, Handler] = {}

    def fact(self, word: str) -> Callable[[F], F]:
        """Serves a fact, for asks, subscriptions and rules, by a function that may run any number of times."""
        return lambda function: self._add(word, "fact", function)

    def action(self, word: str) -> Callable[[F], F]:
        """Serves an action by a function that runs at most once for a request, and only if its condition and the rules hold."""
        return lambda function: self._add(word, "action", function)

    def _add(self, word: str, kind: Kind, function: F) -> F:
        if word in self._handlers:
            raise ValueError(f"@{self.name} serves {word} already")
        self._handlers[word] = Handler(kind, function)
        return function

    async def serve(self) -> None:
        """Serves until cancelled, and then lets running actions finish. Async functions run on the caller's event loop."""
        server = _Server(self, self._relay, dict(self._handlers), asyncio.get_running_loop())
        await _loop.call(server.serve(), GRACE + _loop.CLEAN_UP)

    def run(self) -> None:
        """Serves until Ctrl-C or SIGTERM."""

        async def main() -> None:
            serving = asyncio.create_task(self.serve())
            with contextlib.suppress(NotImplementedError, RuntimeError):  # on Windows, and off the main thread
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
            await serving

        with contextlib.suppress(KeyboardInterrupt, asyncio.CancelledError):
            asyncio.run(main())


def _next_look(request: Owed) -> float:
    """Returns in how many seconds to try a waiting do again: at its deadline, the relay refuses it and says what was late."""
    try:
        left = (datetime.fromisoformat(request["keys"]["by"]) - datetime.now(UTC)).total_seconds()
    except (KeyError, TypeError, ValueError):
        return LONGEST_WAIT
    return min(abs(left) + 0.05, LONGEST_WAIT)  # once it has passed, the clocks differ, and the pauses double


class _Server:
    """One run of an agent. It keeps nothing that the relay could not tell it again, but the outcomes on their way."""

    def __init__(self, agent: Agent, relay: Relay, handlers: Mapping[str, Handler], loop: asyncio.AbstractEventLoop) -> None:
        self._agent, self._relay, self._handlers, self._loop = agent, relay, handlers, loop
        self._tasks: dict[Key, asyncio.Task[None]] = {}
        self._dos: set[Key] = set()  # not cancelled when they close, as one more take retracts what was asked for them
        self._acting: set[Key] = set()  # from before each take until the outcome is stored; never cancelled meanwhile
        self._lease = Lease(relay, agent.lease, lambda: bool(self._acting))
        self._action_slots, self._fact_slots = asyncio.Semaphore(agent.parallel), asyncio.Semaphore(agent.parallel)
        self._watchers = asyncio.Semaphore(WATCHERS)
        self._is_stopping = False

    async def serve(self) -> None:
        for name, handler in self._handlers.items():
            word = await self._relay.word(name, anew=True)
            try:
                handler.bind(word, dict.fromkeys(slots(word)), Request("", "", ""))
            except Refused as misfit:
                raise ValueError(misfit.reason) from None
        keeping, announcing, following = map(asyncio.create_task, [self._lease.keep(), self._announce(), self._follow()])
        try:
            ended, _ = await asyncio.wait([keeping, announcing, following], return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            self._is_stopping = True
            announcing.cancel()
            following.cancel()
            self._drop(set(self._tasks))
            try:
                if self._tasks:
                    await asyncio.wait(self._tasks.values(), timeout=GRACE)
            finally:
                is_idle = not self._acting
                for task in [keeping, *self._tasks.values()]:
                    task.cancel()
                await asyncio.gather(keeping, announcing, following, return_exceptions=True)
            if is_idle:
                await self._lease.release()

    async def _announce(self) -> NoReturn:
        """Repeats itself, as the relay may come back with another store. It stores nothing that stands already."""
        while True:
            await self._lease.held.wait()
            await self._relay.call("PUT", ["words"], {"as": self._agent.name}, {"serves": list(self._handlers)})
            await asyncio.sleep(self._agent.lease)

    async def _follow(self) -> NoReturn:
        """Keeps one task for each request that is owed."""
        cursor = None
        while True:
            await self._lease.held.wait()
            requests, cursor = await self._relay.owed(cursor)
            owed = {(r["conv"], r.get("epoch", 0), r["n"]): r for r in requests if r["to"] == self._agent.name}
            self._drop(self._tasks.keys() - owed.keys() - self._dos)
            for key, request in owed.items():
                if key not in self._tasks:
                    self._tasks[key] = asyncio.create_task(self._settle(key, request))

    def _drop(self, keys: set[Key]) -> None:
        for key in keys - self._acting:
            self._tasks.pop(key).cancel()

    async def _settle(self, key: Key, request: Owed) -> None:
        try:
            await self._lease.held.wait()
            try:
                if request["act"] == "unsub":
                    await self._answer(request, {})
                elif request["act"] == "do":
                    self._dos.add(key)
                    await self._do(key, request)
                else:
                    await self._tell(request)
            except Refused as refusal:
                await self._answer(request, {"no": refusal.reason})
        except (RelayError, Unavailable) as error:
            log.error("@%s cannot answer %s in %s: %s", self._agent.name, request["id"], request["conv"], error)
        except Exception:
            log.exception("@%s cannot answer %s in %s", self._agent.name, request["id"], request["conv"])
        finally:
            self._dos.discard(key)

    async def _answer(self, request: Owed, answer: Answer, kind: Kind = "fact") -> None:
        await deliver(self._relay, request, answer, kind)

    async def _prepare(self, kind: Kind, request: Owed, use: Owed | Need) -> tuple[Handler, Any]:
        """Returns the handler of a word and its arguments, or raises Refused."""
        name = use.get("word", "")
        if (handler := self._handlers.get(name)) is None or handler.kind != kind:
            served = ", ".join(f"the {handler.kind} {word}" for word, handler in self._handlers.items())
            raise Refused(request.get("objection") or f"@{self._agent.name} serves only {served}")
        context = Request(request["conv"], request["id"], request["from"], tuple(request.get("want", ())))
        return handler, handler.bind(await self._relay.word(name), use.get("in") or {}, context)

    async def _read_fact(self, request: Owed, use: Owed | Need) -> Answer:
        handler, arguments = await self._prepare("fact", request, use)
        async with self._fact_slots:
            return await handler.run(arguments, self._loop, self._agent.timeout)

    async def _tell(self, request: Owed) -> None:
        """Answers an ask once and a sub again and again. The relay drops an event that equals the last."""
        while True:
            answer = await self._read_fact(request, request)
            if request.get("want") and answer.get("value") is not None:
                answer = {"rows": answer["value"]}
            await self._lease.held.wait()
            await self._answer(request, answer)
            if request["act"] != "sub" or "fail" in answer:
                return
            await asyncio.sleep(self._agent.every)
            await self._lease.held.wait()

    async def _do(self, key: Key, request: Owed) -> None:
        """Refuses by take, which unlike an answer leaves a do alone that another process has taken on meanwhile."""
        after, pause = request["n"], 0.05
        needs: list[Need] = []
        while not request.get("taken"):
            try:
                taking = await self._take_and_act(key, request, await self._supply(request, needs))
            except (Refused, RelayError) as error:
                if isinstance(error, RelayError) and error.status not in (400, 413):
                    raise
                taking = await self._relay.take(request, {"refuse": error.reason[:1000]})
            if taking["fresh"] or taking["state"] in ("refused", "withdrawn") or self._is_stopping:
                return
            if taking["state"] == "taken":
                break
            if needs := taking.get("needs", []):
                continue
            if self._watchers.locked():
                await asyncio.sleep(pause := min(2 * pause, LONGEST_WAIT))
                continue
            async with self._watchers:
                after = await self._watch(request, taking, after)
        await self._lease.alone()
        await self._answer(request, {"interrupted": f"@{self._agent.name} took this on, and then stopped or lost the relay"}, "action")

    async def _watch(self, request: Owed, taking: Taking, after: int) -> int:
        """Reads on from `after` until a take is worth trying again, and returns how far it came."""
        deadline, awaited = time.monotonic() + _next_look(request), {request["id"], *taking.get("proposals", [])}
        while (left := deadline - time.monotonic()) > 0:
            messages, after = await self._relay.read(request["conv"], after, left)
            if any(taking["state"] != "awaits-approval" or message.get("reply") in awaited for message in messages):
                break
        return after

    async def _take_and_act(self, key: Key, request: Owed, body: object) -> Taking:
        """The take does not wait, so a do holds a slot only to run, and is judged when it can run."""
        handler, arguments = await self._prepare("action", request, request)
        async with self._action_slots:
            await self._lease.held.wait()
            self._acting.add(key)
            try:
                taking = await self._relay.take(request, body, only_in=self._agent.only_in)
                if taking["fresh"] is True:
                    await self._answer(request, await handler.run(arguments, self._loop, self._agent.timeout), "action")
                return taking
            finally:
                self._acting.remove(key)

    async def _supply(self, request: Owed, needs: list[Need]) -> object:
        """Returns the body of the next take: the facts that a do needs of this agent. Raises Refused if one fails."""
        facts = []
        for need in needs:
            answer = await self._read_fact(request, need)
            if "value" not in answer:
                raise Refused(f"@{self._agent.name} could not tell {need['word']}: {answer['why']}")
            facts.append({"fact": need["fact"], "value": answer["value"]})
        return {"facts": facts} if facts else None
