"""The type of a NumPy array. Its shape and dtype stand in a comment beside each use."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
