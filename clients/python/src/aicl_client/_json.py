"""JSON in which no number is rounded. The standard encoder can write a Decimal only as a float or a string."""

import dataclasses
import json
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID


def loads(data: bytes | str) -> Any:
    return json.loads(data, parse_float=Decimal)


def dumps(value: object) -> str:
    """Raises TypeError or ValueError for what would not arrive as it is."""
    match value:
        case Enum():
            return dumps(value.value)
        case None | int() | float() | str():
            return json.dumps(value, allow_nan=False)
        case Decimal():
            return _number(value)
        case date():
            return dumps(value.isoformat())
        case PurePath() | UUID():
            return dumps(str(value))
        case list() | tuple():
            return "[" + ",".join(map(dumps, value)) + "]"
        case Mapping():
            if not all(isinstance(key, str) for key in value):
                raise TypeError("the keys of a mapping must be strings")
            return "{" + ",".join(f"{dumps(key)}:{dumps(item)}" for key, item in value.items()) + "}"
    if dataclasses.is_dataclass(value):
        return dumps({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    if hasattr(value, "model_dump"):  # pydantic, in which tool frameworks pass nested arguments
        return dumps(value.model_dump())
    raise TypeError(f"a value of the type {type(value).__name__} cannot be written as JSON")


def _number(value: Decimal) -> str:
    if not value.is_finite():
        raise ValueError(f"{value} is not a JSON number")
    if Decimal(repr(float(value))) == value:
        return format(value, "f")
    if value == (whole := value.to_integral_value()):
        return format(whole, "f")
    raise ValueError(f"{value} has more digits than a 64-bit float, and would be rounded: round it yourself, or send a string")
