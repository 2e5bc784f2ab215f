import asyncio
import contextlib
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from conftest import eventually

from aicl_client import AsyncClient, Failure, Interrupted, Refused, RelayError, Request, RequestFailed, Timeout, Unavailable


@pytest.fixture
def plant(relay):
    """An agent that is not yet serving, with its tanks in `levels` and what it did in `ran`."""
    agent = relay.agent()
    agent.levels, agent.ran = {"t1": Decimal("10.5"), "t2": 3}, []

    @agent.fact("lab:level")
    def level(tank):
        if tank == "broken":
            raise OSError("password=hunter2")
        return agent.levels.get(tank) if tank else [{"tank": name, "value": value} for name, value in agent.levels.items()]

    @agent.fact("lab:open")
    async def is_open(valve):
        return {"v1": True, "v2": False, "odd": "ajar"}[valve]

    @agent.action("lab:drain")
    async def drain(tank: str, volume: float):
        agent.ran.append((tank, volume))

    agent.action("lab:flush")(lambda valve: agent.ran.append(valve))
    agent.action("lab:vent")(lambda tank: agent.ran.append(tank))
    return agent


def test_facts(relay, plant):
    relay.serve(plant)
    ann = relay.client()
    assert ann.ask("lab:level", {"tank": "t1"}) == Decimal("10.5")
    assert ann.ask("lab:level", {"tank": "t9"}) is None
    assert ann.ask("lab:open", {"valve": "v2"}) is False
    assert ann.ask("lab:level", want=["tank"]) == [{"tank": "t1", "value": Decimal("10.5")}, {"tank": "t2", "value": 3}]
    with pytest.raises(RequestFailed, match="internal: the function raised OSError$"):
        ann.ask("lab:level", {"tank": "broken"})
    with pytest.raises(RequestFailed):
        ann.ask("lab:open", {"valve": "odd"})
    plant.levels.clear()
    assert ann.ask("lab:level", want=["tank"]) == []


def test_rules_and_conditions_use_the_agents_own_facts(relay, plant):
    relay.serve(plant)
    ann = relay.client()
    with pytest.raises(Refused) as refusal:
        ann.do("lab:drain", {"tank": "t1", "volume": 11})
    assert refusal.value.rule == "enough" and "Drain no more than the tank holds" in refusal.value.reason
    for tank in "t9", "broken":
        with pytest.raises(Refused):
            ann.do("lab:drain", {"tank": tank, "volume": 1})
    for valve in "v2", "odd":
        with pytest.raises(Refused):
            ann.do("lab:flush", {"valve": valve})
    with pytest.raises(Refused) as refusal:
        ann.do("lab:flush", {"valve": "v1"}, condition='(> (lab:level "t2") 5L)')
    assert refusal.value.rule is None and "3L > 5L" in refusal.value.reason
    with pytest.raises(ValueError, match="empty"):
        ann.do("lab:flush", {"valve": "v1"}, condition="")
    assert plant.ran == []

    ann.do("lab:flush", {"valve": "v1"}, condition='(< (lab:level "t2") 5L)')
    assert ann.do("lab:drain", {"tank": "t1", "volume": 0.1}) is None
    assert plant.ran == ["v1", ("t1", 0.1)]


def test_misuse_runs_nothing(relay, plant):
    relay.serve(plant)
    ann = relay.client()
    for call, word, arguments, cause in [
        (ann.ask, "lab:vent", {"tank": "t1"}, "lab:vent"),
        (ann.do, "lab:level", {"tank": "t1"}, "lab:level"),
        (ann.do, "lab:work", {"job": 1}, "serves only"),
        (ann.do, "lab:drain", {"tank": "t1", "volume": "much"}, "volume"),
        (ann.do, "lab:drian", {}, "lab:drian"),
    ]:
        with pytest.raises(Refused, match=cause):
            call(word, arguments, to="plant")
    with pytest.raises(Refused, match="lab:work"):
        ann.do("lab:work", {"job": 1})
    assert plant.ran == []


def test_only_in(relay, plant):
    plant.only_in = "a/b c"
    relay.serve(plant)
    with pytest.raises(Refused, match="a/b c"):
        relay.client().do("lab:flush", {"valve": "v1"})
    relay.client(conv="a/b c").do("lab:flush", {"valve": "v1"})
    assert plant.ran == ["v1"]


def test_approvals_block_no_other_request_and_outlast_restarts(relay, plant, later, monkeypatch):
    monkeypatch.setattr("aicl_client._agent.WATCHERS", 3)
    plant.parallel = 1
    stop = relay.serve(plant)
    ann = relay.client()
    waiting = [later(ann.do, "lab:vent", {"tank": f"t{i}"}) for i in range(5)]
    eventually(lambda: len(relay.messages("prop")) == len(waiting))
    ann.do("lab:flush", {"valve": "v1"})
    assert plant.ran == ["v1"]

    stop()
    relay.kill()
    relay.start()
    relay.serve(plant)
    first, *others = relay.messages("prop")
    relay.send("chief", {"act": "rej", "reply": first["id"], "why": "not today"})
    for proposal in others:
        relay.send("chief", {"act": "acc", "reply": proposal["id"]})
    (refusal,) = filter(None, [call.exception() for call in waiting])
    assert refusal.rule == "chief-approves" and "not today" in refusal.reason
    assert len(plant.ran) == len(set(plant.ran)) == len(waiting)


def test_an_approval_that_does_not_come_is_a_refusal(relay, plant, monkeypatch):
    monkeypatch.setattr("aicl_client._client.SLACK", 6)  # for a slow machine
    relay.serve(plant)
    with pytest.raises(Refused) as refusal:
        relay.client().do("lab:vent", {"tank": "t1"}, timeout=2)
    assert refusal.value.rule == "chief-approves" and plant.ran == []


def test_numbers_and_names_arrive_as_they_were(relay):
    agent, got = relay.agent(), []

    @agent.action("lab:echo")
    def echo(request: Request, it, order_id, from_, cost: "Decimal | None" = Decimal(7)):
        got.append((request, order_id, from_, cost))
        return it

    relay.serve(agent)
    ann = relay.client()
    it = {"big": 10**40 + 1, "money": Decimal("9007199254740.99"), "small": Decimal("1E-7"), "text": 'ü"\n(ok)', "list": [None, True]}
    assert ann.do("lab:echo", {"it": it, "order-id": "7", "from": "x", "cost": Decimal("0.10")}) == it
    assert ann.do("lab:echo", {"it": Decimal("123456789012345678901.00")}) == 123456789012345678901
    assert got == [(Request("ann", "ann.1", "ann"), "7", "x", Decimal("0.1")), (Request("ann", "ann.2", "ann"), None, None, 7)]
    for value in Decimal("12345678901234567.89"), Decimal("NaN"), float("inf"), {1: 2}, object():
        with pytest.raises((ValueError, TypeError)):
            ann.do("lab:echo", {"it": value})
    assert len(relay.messages("do")) == 2


def test_only_its_own_failure_says_that_an_action_did_not_run(relay):
    agent, never = relay.agent(timeout=2), threading.Event()

    @agent.action("lab:echo")
    def echo(it, **_):
        match it:
            case "fail":
                raise Failure("not-found", "no such job")
            case "bad code":
                raise Failure("oops", "no such code")
            case "nested":
                raise RequestFailed("denied", "of another agent")
            case "exit":
                raise SystemExit(1)
            case "hang":
                never.wait(30)
        return Decimal(1) / 3

    relay.serve(agent)
    ann = relay.client()
    for it, kind, code in [
        ("fail", RequestFailed, "not-found"),
        ("bad code", Interrupted, "internal"),
        ("nested", Interrupted, "internal"),
        ("exit", Interrupted, "internal"),
        ("hang", RequestFailed, "timeout"),
    ]:
        with pytest.raises(RequestFailed) as failure:
            ann.do("lab:echo", {"it": it})
        assert (failure.type, failure.value.code) == (kind, code)
    never.set()
    assert "0.3333333333333333333333333333" in ann.do("lab:echo", {"it": "unwritable"})


def test_a_key_joins_the_first_request(relay, plant):
    relay.serve(plant)
    for _ in range(2):
        relay.client().do("lab:flush", {"valve": "v1"}, key="première")
    assert plant.ran == ["v1"]


def test_a_subscription_repeats_no_value_across_restarts(relay, plant):
    stop = relay.serve(plant)
    levels = relay.client().subscribe("lab:level", {"tank": "t2"}, timeout=30)
    assert next(levels) == 3
    plant.levels["t2"] = 4
    assert next(levels) == 4
    stop()
    relay.kill()
    relay.start()
    relay.serve(plant)
    relay.client().ask("lab:open", {"valve": "v1"})
    plant.levels["t2"] = 5
    assert next(levels) == 5
    levels.close()
    eventually(lambda: not relay.get("/owed", **{"for": "plant"}).json()["requests"])
    assert [m["value"] for m in relay.messages("tell") if m["reply"] == "ann.1"] == ["3L", "4L", "5L"]
    with pytest.raises(RequestFailed):
        next(relay.client().subscribe("lab:level", {"tank": "broken"}))


def test_async_calls_and_their_cancelling(relay, plant):
    relay.serve(plant)
    ann = relay.client(kind=AsyncClient)

    async def main():
        assert await asyncio.gather(*(ann.ask("lab:level", {"tank": "t2"}) for _ in range(20))) == [3] * 20
        async with contextlib.aclosing(ann.subscribe("lab:open", {"valve": "v1"})) as values:
            assert await anext(values) is True
        venting = asyncio.create_task(ann.do("lab:vent", {"tank": "t1"}))
        await asyncio.to_thread(eventually, lambda: relay.messages("prop"))
        venting.cancel()
        await asyncio.wait([venting])

    asyncio.run(main())
    assert len(relay.messages("unsub")) == 1
    eventually(lambda: [m["from"] for m in relay.messages("retract")] == ["ann", "plant"])
    assert plant.ran == []


def test_waits_end(relay):
    ann = relay.client(patience=0.2)
    with pytest.raises(Timeout, match="@plant"):
        ann.do("lab:work", {"job": 1}, to="plant", timeout=0.1)
    assert relay.acts() == ["do", "retract"]
    with pytest.raises(Timeout):
        next(ann.subscribe("lab:level", {"tank": "t1"}, to="plant", timeout=0.1))
    relay.kill()
    with pytest.raises(Unavailable, match=relay.url):
        ann.ask("lab:level", {"tank": "t1"})
    with pytest.raises(Unavailable):
        relay.agent(patience=0.2).run()


def test_stopping_lets_an_action_finish(relay, later):
    agent, began, go_on = relay.agent(), threading.Event(), threading.Event()
    agent.action("lab:work")(lambda job: began.set() or go_on.wait(30) and job)
    stop = relay.serve(agent)
    result = later(relay.client().do, "lab:work", {"job": 7})
    assert began.wait(30)
    threading.Timer(0.3, go_on.set).start()
    stop()
    assert relay.acts() == ["do", "ok", "done"] and result.result() == 7
    assert relay.get("/names/plant").json() == {"held": False}


def test_it_announces_itself_to_a_relay_with_a_new_store(relay, plant):
    relay.serve(plant)
    relay.kill()
    relay.store = "another"
    relay.start()
    eventually(lambda: relay.is_announced("plant"))
    assert relay.client().ask("lab:level", {"tank": "t2"}) == 3


@pytest.mark.parametrize(
    "word, function, cause",
    [("lab:wrok", lambda job: 0, "no action lab:wrok"), ("lab:level", lambda tank: 0, "no action"), ("lab:work", lambda jbo: 0, "jbo")],
)
def test_a_function_that_does_not_fit_stops_the_start(relay, word, function, cause):
    agent = relay.agent()
    agent.action(word)(function)
    with pytest.raises(ValueError, match=cause):
        agent.run()


@pytest.mark.parametrize("relay", ["tokens"], indirect=True)
def test_no_token_is_shown(relay, plant, caplog):
    caplog.set_level(logging.DEBUG)
    relay.serve(plant)
    shown = [repr(vars(plant)), repr(vars(plant._relay))]
    for kind, options in [
        (RelayError, {"token": "secret-wrong"}),
        (RelayError, {"token": relay.token("chief")}),
        (ValueError, {"token": "secret-a\nb"}),
        (ValueError, {"url": relay.url.replace("//", "//ann:secret-a@")}),
    ]:
        with pytest.raises(kind) as error:
            relay.client(**options).ask("lab:level", {"tank": "t1"})
        shown += [str(error.value), repr(error.value), repr(error.value.__context__)]
    with pytest.raises(RelayError, match="40[13]"):
        relay.agent(token=relay.token("ann")).run()
    assert "secret-" not in "".join(shown) + caplog.text + (relay.folder / "relay.log").read_text()


def test_an_id_that_is_used_again_gives_no_answer_to_the_first_request(relay, plant):
    with ThreadPoolExecutor() as pool:
        first = pool.submit(relay.client().do, "lab:drain", {"tank": "t1", "volume": 900}, to="plant")
        eventually(relay.messages)
        relay.http.post(f"{relay.url}/c/ann", content='(ask #ann.1 @ann>@plant (lab:open "v1") :conv other)').raise_for_status()
        relay.serve(plant)
        with pytest.raises(RelayError, match="has used the id ann.1 again"):
            first.result()
    assert eventually(lambda: relay.messages("tell"))[0]["value"] is True
    assert plant.ran == []
