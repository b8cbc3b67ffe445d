"""Who may use a served policy."""

import hmac
import re
import socket
from http import HTTPStatus
from ipaddress import ip_address

from websockets import Headers

from maniegs.base.errors import InputError
from maniegs.serving.messages import authorization

# No DNS record can point these at another computer, as a rebinding attack does with its name.
_FIXED_HOST = re.compile(r"(localhost|\d+(\.\d+){3})(:\d+)?")


def check_access(host: str, key: str | None) -> None:
    """Refuse to serve other computers without a key, or anyone with a key that is no use."""
    if key is not None:
        authorization(key)
        return
    try:
        address = ip_address(socket.gethostbyname(host))
    except (OSError, ValueError) as fault:
        raise InputError(f"cannot listen on {host}: {fault}") from None
    if not address.is_loopback:
        raise InputError(f"--host {host} lets other computers in, so set MANIEGS_API_KEY")


def refusal(headers: Headers, key: str | None) -> tuple[HTTPStatus, str] | None:
    """The answer to a handshake that is not let in."""
    origin, host, given = (
        ",".join(headers.get_all(name)) for name in ("Origin", "Host", "Authorization")
    )
    # A browser names its page's origin. Other clients name none, or the server itself.
    if "Origin" in headers and not (origin == f"http://{host}" and _FIXED_HOST.fullmatch(host)):
        return HTTPStatus.FORBIDDEN, "Web pages may not use this policy: send no Origin\n"
    if key and not hmac.compare_digest(given.encode(errors="replace"), authorization(key).encode()):
        return HTTPStatus.UNAUTHORIZED, "The API key is missing or wrong\n"
    return None
