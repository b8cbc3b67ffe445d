"""Offering a policy to a robot's own computer."""

from ipaddress import ip_address
from typing import Annotated

from typer import Argument, Option

from commands.options import RUN_HELP, ApiKey
from maniegs.base.console import say, warn
from maniegs.base.options import Device


def serve(
    run: Annotated[str, Argument(help=f"{RUN_HELP} Or: module:name.")],
    host: Annotated[str, Option(help="0.0.0.0 lets other computers in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    api_key: ApiKey = None,
    device: Device = None,
) -> None:
    """Serve a policy by openpi's websocket protocol, until Ctrl-C."""
    from commands.policies import load_policy
    from maniegs.serving.server import open_server

    policy = load_policy(run, device)
    with open_server(policy, host, port, api_key) as server:
        host, port = server.socket.getsockname()
        if api_key is None and not ip_address(host).is_loopback:
            warn("anyone who can reach this port can use the policy; set MANIEGS_API_KEY")
        access = "with no key" if api_key is None else "to clients with the key"
        say(f"Serving {policy.name} at ws://{host}:{port} {access}")
        say(f"A request needs these cameras: {', '.join(policy.cameras) or 'none'}")
        server.serve_forever()
