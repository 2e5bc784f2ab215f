"""A user's function as the server of a word: its arguments, its run and its outcome."""

import asyncio
import concurrent.futures
import inspect
import keyword
import reprlib
import threading
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from . import _json
from ._errors import Failure, Refused, RelayError
from ._relay import Relay, log
from ._wire import Address, Answer, Word, slots, without_unit

Kind = Literal["fact", "action"]


@dataclass(frozen=True)
class Request:
    """The request that is being served. A function gets it in a parameter with this annotation."""

    conv: str
    id: str
    sender: str
    want: tuple[str, ...] = ()


def python_name(declared: str) -> str:
    name = declared.replace("-", "_")
    return name + "_" if keyword.iskeyword(name) else name


def check_kind(word: Word, kind: Kind) -> None:
    """Without its declaration no rule would cover a word, so a misspelt one must not run."""
    if word.get("kind") != kind:
        raise Refused(f"the relay's vocabulary has no {kind} {word['name']}; check the name, and the relay's --vocab")


def check_function(function: Callable[..., object]) -> None:
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"{function!r} is a generator, which would do its work after the answer; return a list")


class Handler:
    def __init__(self, kind: Kind, function: Callable[..., object]) -> None:
        check_function(function)
        self.kind, self._function = kind, function
        self._signature = inspect.signature(function)
        self._scope = getattr(inspect.unwrap(function), "__globals__", {})

    def bind(self, word: Word, given: Mapping[str, Any], request: Request) -> inspect.BoundArguments:
        """Raises Refused unless the function can take all that is given. What is declared and not given is its default, or None."""
        check_kind(word, self.kind)
        declared, parameters = slots(word), self._signature.parameters
        arguments = {python_name(name): without_unit(value, declared.get(name)) for name, value in given.items()}
        if len(arguments) < len(given):
            raise Refused(f"two arguments of {word['name']} have the same name in Python")
        for name in map(python_name, declared):
            if name in parameters and parameters[name].default is inspect.Parameter.empty:
                arguments.setdefault(name, None)
        try:
            for name, parameter in parameters.items():
                if (annotation := self._annotation(parameter)) is Request:
                    arguments[name] = request
                elif name in arguments:
                    arguments[name] = _converted(arguments[name], annotation)
            return self._signature.bind(**arguments)
        except (TypeError, OverflowError) as error:
            raise Refused(f"the function that serves {word['name']} does not fit its parameters: {error}") from None

    def _annotation(self, parameter: inspect.Parameter) -> object:
        """Returns a parameter's type less any None. Each is resolved alone, as some may exist only for a type checker."""
        holder = types.SimpleNamespace(__annotations__={"it": parameter.annotation})
        try:
            hint = typing.get_type_hints(holder, self._scope)["it"]
        except (NameError, AttributeError):
            return None
        if typing.get_origin(hint) in (typing.Union, types.UnionType):
            others = set(typing.get_args(hint)) - {types.NoneType}
            return others.pop() if len(others) == 1 else None
        return hint

    async def run(self, arguments: inspect.BoundArguments, loop: asyncio.AbstractEventLoop, timeout: float) -> Answer:
        """Runs an async function on `loop`, and a plain one in a thread that does not keep the process from ending."""

        def failed(error: BaseException) -> Answer:
            if not isinstance(error, Failure):
                log.error("%r raised an exception", self._function, exc_info=error)
            return raised(error, self.kind)

        async def awaited(start: Callable[[], Any]) -> Answer:
            try:
                return returned(await start(), self.kind)
            except (Exception, SystemExit) as error:
                return failed(error)

        def call() -> Any:
            return self._function(*arguments.args, **arguments.kwargs)

        def in_thread() -> None:
            try:
                value = call()
                if inspect.isawaitable(value):  # an async function under a plain decorator
                    outcome.set_result(asyncio.run_coroutine_threadsafe(awaited(lambda: value), loop).result(timeout))
                else:
                    outcome.set_result(returned(value, self.kind))
            except BaseException as error:
                outcome.set_result(failed(error))

        if inspect.iscoroutinefunction(self._function):
            outcome = asyncio.run_coroutine_threadsafe(awaited(call), loop)
        else:
            outcome = concurrent.futures.Future()
            outcome.set_running_or_notify_cancel()
            threading.Thread(target=in_thread, daemon=True).start()
        waited = asyncio.wrap_future(outcome)
        try:
            if not (await asyncio.wait([waited], timeout=timeout))[0]:
                return {"fail": "timeout", "why": f"the function did not return within {timeout:g} s"}
            return broke("the function was cancelled", self.kind) if waited.cancelled() else waited.result()
        finally:
            waited.cancel()


def _converted(value: object, annotation: object) -> object:
    if isinstance(value, bool) or not isinstance(value, int | Decimal):
        return value
    if annotation is int and value != int(value):
        raise TypeError(f"{value} is not a whole number")
    if annotation is int:
        return int(value)
    return Decimal(value) if annotation is Decimal else float(value) if annotation is float else value


def returned(value: object, kind: Kind) -> Answer:
    """Copies the value, as the function's owner may go on to change it."""
    try:
        return {"value": _json.loads(_json.dumps(value))}
    except Exception as error:
        log.warning("a result cannot be sent as it is: %s", error)
        if kind == "fact":
            return broke(f"the value cannot be sent: {error}", kind)
        return {"value": _in_brief.repr(value)}  # the action has run, so it is done


_in_brief = reprlib.Repr()
_in_brief.maxstring = _in_brief.maxother = _in_brief.maxlong = 4000
_in_brief.maxdict = _in_brief.maxlist = 100


def raised(error: BaseException, kind: Kind) -> Answer:
    """Of an exception that was not meant for the requester, only the type is sent: its text may hold secrets."""
    if isinstance(error, Failure):
        return {"fail": error.code, "why": error.reason}
    return broke(f"the function raised {type(error).__name__}", kind)


def broke(reason: str, kind: Kind) -> Answer:
    return {"interrupted": reason} if kind == "action" else {"fail": "internal", "why": reason}


async def deliver(relay: Relay, request: Address, answer: Answer, kind: Kind) -> None:
    """Answers a request, with a fail if the relay will not store this answer."""
    try:
        await relay.answer(request, answer)
    except RelayError as error:
        if error.status not in (400, 413):
            raise
        log.error("@%s: the answer to %s in %s was not stored: %s", relay.name, request["id"], request["conv"], error)
        await relay.answer(request, broke(f"the answer could not be stored: {error.reason[:1000]}", kind))
