import functools
import inspect
import time
from collections.abc import Callable, Collection
from typing import Any, TypeVar, cast

from . import _json, _loop
from ._client import Requester
from ._errors import Error, Interrupted, Refused
from ._handler import check_function, check_kind, deliver, python_name, raised, returned
from ._relay import LONG_POLL, Relay, log
from ._wire import Address, Answer, Taking, slots

F = TypeVar("F", bound=Callable[..., object])


class Guard:
    """Puts functions that something else calls, such as a framework's tools, under the relay's rules."""

    def __init__(self, name: str, caller: Requester, *, token: str | None = None, wait: float = 45) -> None:
        """Each call is a do from `caller`, in its conversation, to `name`, which no running Agent may have.

        `token` is that of `name`, by default $AICL_TOKEN. A call waits `wait` seconds for facts and approval.
        """
        if name == caller.name:
            raise ValueError(f"the guard and its caller need different names, but both are {name}")
        self.name, self.wait, self._caller = name, wait, caller
        self._relay = Relay(name, caller._relay.url, token, caller._relay.patience)

    def tool(self, word: str, *, skip: Collection[str] = ()) -> Callable[[F], F]:
        """Lets a function run only once the relay has stored its ok as the action `word`, and logs its outcome.

        The parameters in `skip`, such as `self` or a framework's context, are neither judged nor logged.
        """

        def decorate(function: F) -> F:
            check_function(function)
            signature = inspect.signature(function)
            if unknown := set(skip) - signature.parameters.keys():
                raise TypeError(f"{function!r} has no parameter {', '.join(sorted(unknown))} to skip")

            def arguments(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
                bound = signature.bind(*args, **kwargs)
                bound.apply_defaults()
                named: dict[str, Any] = {}
                for name, value in bound.arguments.items():
                    if name not in skip:
                        more = value if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD else {name: value}
                        if named.keys() & more.keys():
                            raise Refused(f"an argument of {word} is given twice")
                        named |= more
                try:
                    return cast(dict[str, Any], _json.loads(_json.dumps(named)))
                except (TypeError, ValueError) as error:
                    raise Refused(f"the arguments of {word} cannot be judged: {error}") from None

            @functools.wraps(function)
            def guarded(*args: Any, **kwargs: Any) -> object:
                do = _loop.run(self._admit(word, arguments(args, kwargs)))
                try:
                    value = function(*args, **kwargs)
                    if inspect.iscoroutine(value):
                        value.close()
                        raise TypeError(f"{function!r} hides an async function; put the guard's decorator directly on that")
                except BaseException as error:
                    _loop.run(self._report(do, raised(error, "action")))
                    raise
                _loop.run(self._report(do, returned(value, "action")))
                return value

            @functools.wraps(function)
            async def guarded_async(*args: Any, **kwargs: Any) -> object:
                do = await _loop.call(self._admit(word, arguments(args, kwargs)))
                try:
                    value = await cast(Any, function)(*args, **kwargs)
                except BaseException as error:
                    await _loop.call(self._report(do, raised(error, "action")))
                    raise
                await _loop.call(self._report(do, returned(value, "action")))
                return value

            return cast(F, guarded_async if inspect.iscoroutinefunction(function) else guarded)

        return decorate

    async def _admit(self, name: str, arguments: dict[str, Any]) -> Address:
        """Returns a do that this call alone has leave to run, or raises."""
        word = await self._caller._relay.word(name, anew=True)
        check_kind(word, "action")
        declared = {python_name(slot): slot for slot in slots(word)}
        given = {declared.get(key, key): value for key, value in arguments.items()}
        if len(given) < len(arguments):
            raise Refused(f"an argument of {name} is given twice")
        exchange = self._caller._exchange("do", name, given, {"to": self.name})
        try:
            await exchange.send()
            do = Address(conv=self._caller.conv, id=exchange.id, n=exchange.n)
            taking = await self._take(do)
        except BaseException:
            await exchange.withdraw()
            raise
        if taking["fresh"] is True:
            return do
        if taking["state"] == "taken":
            reason = "the relay's answer was lost, so the function was not called; the rules count it as run"
            await self._report(do, {"interrupted": reason})
            raise Interrupted("internal", reason)
        raise Refused(taking.get("reason", taking["state"]), taking.get("rule"))

    async def _take(self, do: Address) -> Taking:
        deadline = time.monotonic() + self.wait
        while True:
            taking = await self._relay.take(do, wait=min(deadline - time.monotonic(), LONG_POLL))
            if taking["state"] in ("taken", "refused", "withdrawn"):
                return taking
            if needs := taking.get("needs"):
                reason = f"{needs[0]['word']} must come from @{self.name}, which is a guard and serves no facts"
            elif time.monotonic() < deadline:
                continue
            elif approvers := taking.get("approvers"):
                reason = f"it needs the approval of @{' or @'.join(approvers)}, which did not come within {self.wait:g} s"
            else:
                reason = f"the facts that the rules need did not come within {self.wait:g} s"
            return await self._relay.take(do, {"refuse": reason})

    async def _report(self, do: Address, outcome: Answer) -> None:
        """Does not raise, as a caller that saw an error would run the function again."""
        try:
            await deliver(self._relay, do, outcome, "action")
        except Error as error:
            log.error("@%s: the outcome of %s in %s is not in the log: %s", self.name, do["id"], do["conv"], error)
