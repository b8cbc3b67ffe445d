"""Why a run ends early."""


class Stop(Exception):  # noqa: N818
    """The arm must stop where it is. `end` is as results have it, and `cause` a clause."""

    def __init__(self, end: str, cause: str) -> None:
        super().__init__(cause)
        self.end, self.cause = end, cause
