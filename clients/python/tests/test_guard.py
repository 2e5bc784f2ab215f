import asyncio
import dataclasses
import inspect

import pytest

from aicl_client import Failure, Guard, Refused, Unavailable


def test_a_call_is_judged_and_logged(relay):
    gauge, ran = relay.agent("gauge"), []
    gauge.fact("lab:level")(lambda tank: 10)
    relay.serve(gauge)

    def drain(tank: str, volume: float = 99, *, context: object = None) -> set[str]:
        """Drains a tank."""
        ran.append(volume)
        return {tank}

    guarded = relay.guard().tool("lab:drain", skip=["context"])(drain)
    assert (inspect.signature(guarded), guarded.__doc__, guarded.__name__) == (inspect.signature(drain), "Drains a tank.", "drain")
    assert guarded("t1", 2.5, context=object()) == {"t1"}
    assert relay.acts() == ["do", "ask", "tell", "ok", "done"]
    assert relay.messages("do")[0]["in"] == {"tank": "t1", "volume": "2.5L"}
    with pytest.raises(Refused) as refusal:
        guarded("t1")  # a default is judged too
    assert refusal.value.rule == "enough" and ran == [2.5]


def test_approval(relay, later):
    ran = []

    async def vent(tank):
        ran.append(tank)

    with pytest.raises(Refused, match="approval of @chief"):
        asyncio.run(relay.guard(wait=0.1).tool("lab:vent")(vent)("t1"))
    assert sorted(relay.acts()) == ["do", "no", "prop", "retract"]

    guarded = relay.guard(relay.client(conv="second")).tool("lab:vent")(vent)
    assert inspect.iscoroutinefunction(guarded)
    call = later(asyncio.run, guarded("t2"))
    relay.decide("acc", conv="second")
    call.result()
    assert ran == ["t2"]


def test_outcomes(relay):
    @dataclasses.dataclass
    class Part:
        size: int

    @relay.guard().tool("lab:echo")
    def echo(it, order_id=None, **more):
        if it == "fail":
            raise Failure("conflict", "busy")
        return it.size

    assert echo(Part(3), order_id="7", cost=2) == 3
    with pytest.raises(Failure):
        echo("fail")
    with pytest.raises(AttributeError):
        echo("crash")
    assert relay.messages("do")[0]["in"] == {"it": {"size": 3}, "order-id": "7", "cost": "2EUR"}
    assert [(m["code"], m.get("interrupted", False)) for m in relay.messages("fail")] == [("conflict", False), ("internal", True)]


def test_it_fails_closed(relay):
    guard, ran = relay.guard(relay.client(patience=0.2)), []

    def run(**arguments):
        ran.append(arguments)

    for word, arguments in [
        ("lab:drian", {"tank": "t1", "volume": 1}),
        ("other:thing", {}),
        ("lab:drain", {"tank": "t1", "volume": 1}),  # nobody serves the rule's fact
        ("lab:work", {"job": "one"}),
        ("lab:work", {"job": 1, "force": True}),
        ("lab:echo", {"it": object()}),
        ("lab:echo", {"order_id": "1", "order-id": "2"}),
    ]:
        with pytest.raises(Refused):
            guard.tool(word)(run)(**arguments)
    relay.kill()
    with pytest.raises(Unavailable):
        guard.tool("lab:work")(run)(job=1)
    relay.vocabularies = []
    relay.start()
    with pytest.raises(Refused, match="--vocab"):
        guard.tool("lab:work")(run)(job=1)
    assert ran == []


def test_a_result_outlasts_the_relay(relay, caplog):
    work = relay.guard(relay.client(patience=0.2)).tool("lab:work")(lambda job: relay.kill() or job)
    assert work(5) == 5 and "is not in the log" in caplog.text


@pytest.mark.parametrize("relay", ["open"], indirect=True)
def test_what_cannot_be_guarded(relay):
    with pytest.raises(ValueError, match="different names"):
        Guard("ann", relay.client())
    with pytest.raises(TypeError, match="generator"):
        relay.guard().tool("lab:work")(lambda job: (yield job))
    with pytest.raises(TypeError, match="no parameter ctx"):
        relay.guard().tool("lab:work", skip=["ctx"])(lambda job: job)
