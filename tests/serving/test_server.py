import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection

import msgpack
import numpy as np
import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from agents import load_agent
from agents.loading import load_for_evaluation
from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.evaluation.policies import imported_policy
from maniegs.serving import server
from maniegs.serving.client import served_policy
from maniegs.serving.messages import pack, unpack
from tests.support.serving import served

HOVER, STOPPER = "tests.support.baselines:Hover", "tests.support.baselines:Stopper"
STILL = {"gripper_pose": np.array([0, 0, 0, 0, 0, 0, 1.0]), "prompt": "wait"}


@pytest.fixture(scope="module")
def observations(demos):
    episode = read_dataset(demos / "open_drawer")[0]
    return [episode.observation(frame, ["front"]) for frame in episode.stops[:-1]]


@pytest.fixture(scope="module")
def address(tiny_run):
    with served(load_for_evaluation(tiny_run, "cpu")) as address:
        yield address


@contextmanager
def client(address, **options):
    with connect(address, proxy=None, **options) as connection:

        def ask(request):
            connection.send(pack(request) if isinstance(request, dict) else request)
            reply = connection.recv(60)
            return reply if isinstance(reply, str) else unpack("reply", reply)

        ask.metadata, ask.connection = unpack("metadata", connection.recv(60)), connection
        yield ask


def test_clients_side_by_side_each_get_the_agents_own_decisions(address, tiny_run, observations):
    agent = load_agent(tiny_run, "cpu")
    expected = [agent.decide(observation) for observation in observations]

    def episode(_):
        with client(address) as ask:
            assert ask.metadata["cameras"] == ["front"]
            return [ask(observation) for observation in observations]

    with ThreadPoolExecutor(3) as pool:
        for replies in pool.map(episode, range(3)):
            for reply, decision in zip(replies, expected, strict=True):
                np.testing.assert_array_equal(reply["actions"], decision.action[None])
                assert reply["confidence"] == decision.confidence
                assert reply["warnings"] == decision.warnings


def test_a_reset_restarts_one_connections_episode_and_no_other():
    with served(imported_policy(HOVER)) as address, client(address) as a, client(address) as b:
        turns = [(a, False), (a, False), (b, False), (a, np.True_), (b, False)]
        replies = [ask(STILL | {"reset": reset}) for ask, reset in turns]
    assert [reply["actions"][0, 2] for reply in replies] == [0.001, 0.002, 0.001, 0.001, 0.002]
    assert [reply["step"] for reply in replies] == [0, 1, 0, 0, 1]


@pytest.mark.parametrize("grip", [0.02, 1])
@pytest.mark.parametrize(("prompt", "status"), [("open the drawer", "hold"), ("wait", "done")])
def test_a_client_that_reads_only_actions_stays_still_at_a_stop(prompt, status, grip):
    request = STILL | {"prompt": prompt, "gripper_open": grip}
    with served(imported_policy(STOPPER)) as address, client(address) as ask:
        ask(request)
        reply = ask(request)
    assert reply["status"] == status
    assert reply["actions"].tolist() == [[*STILL["gripper_pose"], round(grip), 0]]


@pytest.mark.parametrize(("rereads", "steps"), [(False, [0, 1, 0, 1]), (True, [0, 1, 2, 3])])
def test_a_new_instruction_resets_a_policy_that_may_not_notice_it(rereads, steps):
    policy = replace(imported_policy(HOVER), rereads_instruction=rereads)
    with served(policy) as address, client(address) as ask:
        replies = [ask(STILL | {"prompt": prompt}) for prompt in ("go", "go", "stop", "stop")]
    assert [reply["step"] for reply in replies] == steps
    assert [round(1000 * reply["actions"][0, 2]) - 1 for reply in replies] == steps


def test_the_port_opens_only_once_the_policy_is_warm(monkeypatch):
    events = []
    monkeypatch.setattr(server, "serve", lambda *_, **__: events.append("listening"))
    policy = replace(imported_policy(HOVER), warm_up=lambda: events.append("warm"))
    server.open_server(policy, "127.0.0.1", 0)
    assert events == ["warm", "listening"]
    with pytest.raises(InputError, match="cannot load the policy: ZeroDivisionError"):
        server.open_server(replace(policy, warm_up=lambda: 1 / 0), "127.0.0.1", 0)


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("127.0.0.1:8000", "https://pages.example", 403),
        ("127.0.0.1:8000", "http://127.0.0.1:3000", 403),
        ("localhost:8000", "null", 403),
        ("localhost:8000", "", 403),
        ("rebound.example:8000", "http://rebound.example:8000", 403),
        ("127.0.0.1.rebound.example", "http://127.0.0.1.rebound.example", 403),
        ("127.0.0.1:8000", "http://127.0.0.1:8000", 101),  # as websocket-client sends it
        ("a-tunnels-name:8000", None, 101),
    ],
)
def test_no_web_page_is_let_in(host, origin, status):
    headers = {"Host": host, "Upgrade": "websocket", "Connection": "Upgrade"}
    headers |= {"Sec-WebSocket-Key": "A" * 22 + "==", "Sec-WebSocket-Version": "13"}
    headers |= {} if origin is None else {"Origin": origin}
    with (
        served(imported_policy(HOVER)) as address,
        closing(HTTPConnection(address.removeprefix("ws://"))) as browser,
    ):
        browser.request("GET", "/", headers=headers)
        assert browser.getresponse().status == status


@pytest.mark.parametrize(
    ("spoil", "phrase"),
    [
        (lambda good: '{"prompt": "open"}', "is text"),
        (lambda good: pack(good)[:-9], "cannot read it as openpi's msgpack"),
        (lambda good: msgpack.packb([1]), "must be a map"),
        (lambda good: {}, "lacks base_pose"),
        (lambda good: good | {"reset": "false"}, "reset must be true or false"),
        (lambda good: good | {"prompt": "close it"}, "prompt and instruction differ"),
        (lambda good: good | {"cameras": {"x" * 9000: {}}}, "needs camera 'front'"),
        (lambda good: good | {"cameras": 3}, "cameras: must be a dict"),
        (lambda good: good | {"base_pose": [0] * 7}, "unit quaternion"),
    ],
)
def test_a_bad_request_gets_a_short_error_and_harms_no_other_client(
    address, observations, spoil, phrase
):
    with client(address) as other, client(address) as ask:
        other(observations[0])
        error = ask(spoil(observations[0]))
        assert phrase in error and len(error) <= 500
        with pytest.raises(ConnectionClosed, match="1011"):
            ask.connection.recv(60)
        assert other(observations[1])["step"] == 1


def test_an_oversized_request_is_told_the_limit(monkeypatch):
    monkeypatch.setattr(server, "MAX_MESSAGE_BYTES", 10_000)
    with served(imported_policy(HOVER)) as address, client(address) as other:
        with client(address) as ask, pytest.raises(ConnectionClosed, match="limit of 10000 bytes"):
            ask(STILL | {"depth": np.zeros(10**6)})
        assert other(STILL)["step"] == 0


def test_a_key_is_demanded_of_all_but_the_health_check():
    with served(imported_policy(HOVER), "sesame") as address:
        for headers in ({}, {"Authorization": "Api-Key sesam"}, {"Authorization": "sesame"}):
            with (
                pytest.raises(InvalidStatus, match="401"),
                client(address, additional_headers=headers),
            ):
                pass
        with client(address, additional_headers={"Authorization": "Api-Key sesame"}) as ask:
            assert ask(STILL)["actions"].shape == (1, 9)
        check = HTTPConnection(address.removeprefix("ws://"))
        check.request("GET", "/healthz")
        assert check.getresponse().status == 200
        check.close()


def test_serve_names_a_port_in_use_and_refuses_an_empty_key(cli):
    with served(imported_policy(HOVER)) as address:
        port = address.rpartition(":")[2]
        busy = cli("serve", HOVER, "--port", port)
        assert busy.code == 2 and f"cannot listen on 127.0.0.1:{port}" in busy.err
        assert "not empty" in cli("serve", HOVER, "--port", port, "--api-key", "").err


@pytest.mark.parametrize(
    ("key", "host", "phrase"),
    [
        ("", "127.0.0.1", "not empty"),
        (" ", "127.0.0.1", "not empty"),
        (None, "0.0.0.0", "set MANIEGS_API_KEY"),
        (None, "", "set MANIEGS_API_KEY"),
    ],
)
def test_serve_does_not_start_with_its_door_open(cli, monkeypatch, key, host, phrase):
    monkeypatch.setattr(server, "serve", lambda *_, **__: pytest.fail("it listens"))
    monkeypatch.delenv("MANIEGS_API_KEY", raising=False)
    if key is not None:
        monkeypatch.setenv("MANIEGS_API_KEY", key)
    outcome = cli("serve", HOVER, "--host", host)
    assert outcome.code == 2 and phrase in outcome.err


def test_the_client_waits_for_a_busy_server_as_long_as_for_a_reply(monkeypatch):
    monkeypatch.setattr("maniegs.serving.client.TIMEOUT_S", 0.05)
    waits, opened = [], socket.create_connection

    def create_connection(address, timeout, **options):
        waits.append(timeout)
        return opened(address, **options)

    monkeypatch.setattr(socket, "create_connection", create_connection)
    with (
        socket.create_server(("127.0.0.1", 0)) as busy,
        pytest.raises(InputError, match="timed out"),
    ):
        served_policy("ws://{}:{}".format(*busy.getsockname()))
    assert 0 < waits[0] <= 0.05
