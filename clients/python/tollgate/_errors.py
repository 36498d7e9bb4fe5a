class TollgateError(Exception):
    """The base of this package's errors."""


class BufferFullError(TollgateError):
    """The event was not taken, as too many others are waiting for the gateway."""


class UnavailableError(TollgateError):
    """There was no answer in time. The event may still take effect, and it is safe to publish it again."""

    def __init__(self, message: str, retry_after_s: float = 0) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class RefusedError(TollgateError):
    """The gateway turned the whole request down, and would do so again."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
