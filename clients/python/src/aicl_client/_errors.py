from typing import Literal

FailCode = Literal["parse", "unknown-term", "unsupported", "timeout", "denied", "not-found", "conflict", "limit", "internal"]


class Error(Exception):
    """The base of what a request or a guarded call raises."""


class Refused(Error):
    """The request was turned down, and nothing ran. `rule` is None if no rule was the cause."""

    def __init__(self, reason: str, rule: str | None = None) -> None:
        super().__init__(reason, rule)
        self.reason, self.rule = reason, rule

    def __str__(self) -> str:
        is_named = self.rule is None or self.rule in self.reason
        return f"refused: {self.reason}" if is_named else f"refused by the rule {self.rule}: {self.reason}"


class RequestFailed(Error):
    """The other agent tried, and failed."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(code, reason)
        self.code, self.reason = code, reason

    def __str__(self) -> str:
        return f"{self.code}: {self.reason}"


class Interrupted(RequestFailed):
    """The action was taken on, and may or may not have had its effect."""


class Timeout(Error, TimeoutError):
    """No answer came in time. An action that was taken on may still have its effect."""


class Unavailable(Error):
    """The relay gave no answer in all the tries. What was sent may be stored all the same."""


class RelayError(Error):
    """The relay will not do this, as for a wrong token. `status` is that of HTTP."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(status, reason)
        self.status, self.reason = status, reason

    def __str__(self) -> str:
        return f"the relay answered {self.status}: {self.reason}"


class Failure(Exception):
    """Raise this in your own function to fail with a code. In an action it promises that nothing was done."""

    def __init__(self, code: FailCode, reason: str) -> None:
        super().__init__(code, reason)
        self.code, self.reason = code, reason

    def __str__(self) -> str:
        return f"{self.code}: {self.reason}"
