"""Serve, request and guard the words of an AICL relay, which does all the parsing and judging."""

from ._agent import Agent
from ._client import AsyncClient, Client
from ._errors import Error, Failure, Interrupted, Refused, RelayError, RequestFailed, Timeout, Unavailable
from ._guard import Guard
from ._handler import Request

__all__ = [
    "Agent",
    "AsyncClient",
    "Client",
    "Error",
    "Failure",
    "Guard",
    "Interrupted",
    "Refused",
    "RelayError",
    "Request",
    "RequestFailed",
    "Timeout",
    "Unavailable",
]
