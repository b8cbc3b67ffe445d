"""openpi's messages: msgpack maps, in which a NumPy value is a map with byte keys."""

import re
from typing import Any, TypeVar

import msgpack
import numpy as np

from maniegs.base.errors import InputError, reading

MAX_MESSAGE_BYTES = 2**27  # holds the largest image that an observation may have
TIMEOUT_S = 300  # for a handshake or a reply: either waits while another client is answered
# One byte can stand for a whole Python list, so a limit on bytes does not bound memory or time.
_MAX_VALUES = 100_000
_NUMBERS = "biuf"

Container = TypeVar("Container", list[Any], dict[Any, Any])


def pack(content: dict[str, Any]) -> bytes:
    return bytes(msgpack.packb(content, default=_encode))


def unpack(source: str, message: bytes | str) -> dict[str, Any]:
    if isinstance(message, str):
        raise InputError(f"{source}: is text; send a binary msgpack map")
    values = 0

    def counted(container: Container) -> Container:
        nonlocal values
        if (values := values + len(container) + 1) > _MAX_VALUES:
            raise InputError(
                f"{source}: holds over {_MAX_VALUES:,} values; send images as arrays, not lists"
            )
        return container

    with reading(source, "it as openpi's msgpack", ValueError, TypeError, KeyError, OverflowError):
        content = msgpack.unpackb(
            message,
            object_hook=lambda entries: _decode(counted(entries)),
            list_hook=counted,
            max_array_len=_MAX_VALUES,
            max_map_len=_MAX_VALUES,
        )
    if not isinstance(content, dict):
        raise InputError(f"{source}: must be a map, not {type(content).__name__}")
    return content


def authorization(key: str) -> str:
    """The value of the `Authorization` header that carries `key`."""
    if not (key.strip() == key != "" and key.isascii() and key.isprintable()):
        raise InputError(
            "MANIEGS_API_KEY or --api-key must be printable ASCII, not empty or padded"
        )
    return f"Api-Key {key}"


def _encode(value: Any) -> dict[bytes, Any]:
    if not isinstance(value, np.ndarray | np.generic) or value.dtype.kind not in _NUMBERS:
        raise TypeError(f"a message cannot hold {value!r:.40}")
    dtype = value.dtype.str
    if isinstance(value, np.generic):
        return {b"__npgeneric__": True, b"data": value.item(), b"dtype": dtype}
    return {b"__ndarray__": True, b"data": value.tobytes(), b"dtype": dtype, b"shape": value.shape}


def _decode(entries: dict[Any, Any]) -> Any:
    if b"__ndarray__" not in entries and b"__npgeneric__" not in entries:
        return entries
    if not re.fullmatch(f"[<>|=]?[{_NUMBERS}][1248]", name := str(entries[b"dtype"])):
        raise ValueError(f"a dtype must be one of real numbers, such as <f4, not {name:.40}")
    dtype = np.dtype(name)
    if b"__npgeneric__" in entries:
        return dtype.type(entries[b"data"])
    # torch takes only arrays that are writable and in this machine's byte order.
    array = np.frombuffer(entries[b"data"], dtype).astype(dtype.newbyteorder("="))
    return array.reshape(entries[b"shape"])
