"""Offering a policy to a robot's own computer."""

import os
from typing import Annotated

from typer import Argument, Option

from commands.options import RUN_HELP, ApiKey
from maniegs.base.console import say
from maniegs.base.options import Device


def serve(
    run: Annotated[str, Argument(help=f"{RUN_HELP} Or: module:name.")],
    host: Annotated[
        str, Option(help="0.0.0.0 lets other computers in, and needs a key.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    api_key: ApiKey = None,
    device: Device = None,
) -> None:
    """Serve a policy by openpi's websocket protocol, until Ctrl-C."""
    from commands.policies import load_policy
    from maniegs.serving.access import check_access
    from maniegs.serving.server import open_server

    if api_key is None:  # typer takes an empty variable for an absent one
        api_key = os.environ.get("MANIEGS_API_KEY")
    check_access(host, api_key)  # before the wait for the policy
    policy = load_policy(run, device)
    with open_server(policy, host, port, api_key) as server:
        host, port = server.socket.getsockname()
        access = "with no key" if api_key is None else "to clients with the key"
        say(f"Serving {policy.name} at ws://{host}:{port} {access}")
        say(f"A request needs these cameras: {', '.join(policy.cameras) or 'none'}")
        server.serve_forever()
