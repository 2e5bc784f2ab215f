"""What the relay answers, as far as it is read here. Its /openapi.json has the whole."""

from decimal import Decimal, InvalidOperation
from typing import Any, Literal, NotRequired, Required, TypedDict


class Sent(TypedDict):
    n: int
    id: str


Message = TypedDict(
    "Message",
    {
        "n": Required[int],
        "id": Required[str],
        "act": Required[str],
        "from": Required[str],
        "to": Required[str],
        "text": Required[str],
        "reply": str,
        "value": Any,
        "rows": list[dict[str, Any]],
        "reason": str,
        "rule": str,
        "code": str,
        "interrupted": bool,
        "closes": bool,
        "outcome": Literal["succeeded", "failed", "withdrawn", "countered"],
    },
    total=False,
)


class Address(TypedDict):
    """Where a request stands. The epoch tells it from one with the same id in a conversation that was deleted,
    and the position from one under another :conv."""

    conv: str
    id: str
    n: int
    epoch: NotRequired[int]


Owed = TypedDict(
    "Owed",
    {
        "conv": Required[str],
        "epoch": int,
        "n": Required[int],
        "id": Required[str],
        "act": Required[str],
        "from": Required[str],
        "to": Required[str],
        "keys": dict[str, Any],
        "taken": bool,
        "word": str,
        "in": dict[str, Any],
        "want": list[str],
        "objection": str,
    },
    total=False,
)

Need = TypedDict("Need", {"fact": object, "word": str, "in": NotRequired[dict[str, Any]]})


class Taking(TypedDict, total=False):
    state: Required[Literal["taken", "refused", "withdrawn", "needs-facts", "awaits-facts", "awaits-approval"]]
    fresh: Required[bool]
    reason: str
    rule: str
    approvers: list[str]
    proposals: list[str]
    needs: list[Need]


class Answer(TypedDict, total=False):
    value: object
    rows: object
    fail: str
    why: str
    no: str
    interrupted: str


class Slot(TypedDict, total=False):
    """A parameter or the result of a word."""

    name: str
    unit: str


class Word(TypedDict, total=False):
    name: Required[str]
    kind: Literal["fact", "action"]
    params: list[Slot]
    ret: Slot


def slots(word: Word) -> dict[str, Slot]:
    return {slot["name"]: slot for slot in word.get("params") or []}


def without_unit(value: Any, slot: Slot | None) -> Any:
    """Turns "40.1EUR" into a Decimal where the declaration allows no other unit."""
    if slot and (unit := slot.get("unit")) and isinstance(value, str) and value.endswith(unit):
        try:
            return Decimal(value.removesuffix(unit))
        except InvalidOperation:
            pass
    return value
