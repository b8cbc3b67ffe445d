"""Following untidy demos, with the tabletop's own state as the truth."""

import subprocess
import sys
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

import envs  # noqa: F401 (registers the environments)
from agents import load_agent
from agents.config import load_config
from agents.learning.effort import Effort
from agents.learning.summary import advice
from agents.learning.train import train
from agents.task_model.stages import stages_of
from agents.task_model.storage import read_task_models, restored_task_models, stored_task_models
from envs.collect import collect
from envs.simulators import find_simulator
from maniegs.data.dataset import read_dataset
from maniegs.evaluation.rollout import Rules, roll_out
from maniegs.evaluation.scenes import scene_seed
from maniegs.training.checkpoint import read_checkpoint

TASK, UNTIL_DONE = "square_nut", Rules(until_done=True)
_WORDINGS = """
import sys
from pathlib import Path
from agents import load_agent
from maniegs.data.dataset import read_dataset

agent = load_agent(Path(sys.argv[1], "run"), "cpu")
agent.warm_up()
seen = read_dataset(Path(sys.argv[1], "data"))[0].observation(0, ["front"])
assert agent.decide(seen).status == "move"
assert agent.decide(seen | {"instruction": "stop"}).status == "hold"
assert "transformers" not in sys.modules
assert agent.decide(seen | {"instruction": "water the flowers"}).status == "hold"
assert "transformers" in sys.modules
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Eight demos that take whichever turn of the peg is nearest, and a run on them."""
    folder = tmp_path_factory.mktemp("nut")
    collect(find_simulator("tabletop"), [TASK], 8, folder / "data", cameras=["front"])
    train(load_config("finetune"), folder / "data", folder / "run", None, torch.device("cpu"))
    return folder


@pytest.fixture
def agent(home):
    return load_agent(home / "run", "cpu")


@pytest.fixture(scope="module")
def model(home):
    return read_task_models(read_checkpoint(home / "run"))[0]


def rollouts(agent, count, **options):
    env = gymnasium.make("maniegs/Tabletop-v0", task=TASK, **options)
    seeds = (scene_seed("val", 0, TASK, number) for number in range(count))
    return [roll_out(env, agent, seed, None, UNTIL_DONE) for seed in seeds]


def test_it_takes_one_of_the_pegs_turns_and_stops(agent):
    assert sum(each.success for each in rollouts(agent, 6)) >= 5


def test_only_a_new_wording_loads_the_text_models(home):
    assert subprocess.run([sys.executable, "-c", _WORDINGS, home]).returncode == 0


def test_it_goes_back_when_the_nut_is_moved_or_knocked_from_the_hand(agent):
    upset = rollouts(agent, 6, upset=True)
    assert sum(each.success for each in upset) >= 5
    said = [text for each in upset for decision in each.decisions for text in decision.warnings]
    assert any("should hold something" in text for text in said)


def test_a_grasp_that_keeps_failing_is_never_repeated_unchanged_and_ends_in_a_hold(agent):
    env = gymnasium.make("maniegs/Tabletop-v0", task=TASK)
    seen, grasps, model = env.reset(seed=0)[0], [], env.unwrapped._simulation.model
    nut = model.geom_bodyid == model.body("nut").id  # the fingers now pass through it
    model.geom_contype[nut] = model.geom_conaffinity[nut] = model.opt.gravity[2] = 0
    while (decision := agent.decide(seen)).status == "move":
        grasps += [decision.action[:7]] * bool(seen["gripper_open"] and not decision.action[7])
        seen = env.step((decision.action, decision.path))[0]
    assert decision.status == "hold"
    assert "empty" in decision.warnings[0]
    assert 2 <= len(grasps) <= 4
    for number, grasp in enumerate(grasps):
        for other in grasps[:number]:
            turn = Rotation.from_quat(grasp[3:]) * Rotation.from_quat(other[3:]).inv()
            assert np.linalg.norm((grasp - other)[:3]) > 0.0015 or turn.magnitude() > 0.1


def test_fingers_that_touch_are_a_fault_only_if_it_did_not_itself_tell_them_to_open(agent):
    env, shut = gymnasium.make("maniegs/Tabletop-v0", task=TASK), {"finger_positions": np.zeros(2)}
    seen = env.reset(seed=0)[0]
    assert "fingers touch" in agent.decide(seen | shut).warnings[0]
    first = agent.decide(seen)
    assert agent.decide(env.step((first.action, first.path))[0] | shut).status == "move"


def nut_at_release(agent, seed, slip):
    """Its offset from the peg, after it has slid along the fingers while it was carried."""
    env = gymnasium.make("maniegs/Tabletop-v0", task=TASK)
    seen, has_slid = env.reset(seed=seed)[0], False
    data = env.unwrapped._simulation.data
    agent.reset()
    for _ in range(12):
        decision = agent.decide(seen)
        if has_slid and decision.action[7]:
            held = data.body("nut").xpos - seen["gripper_pose"][:3]
            return (decision.action[:3] + held - data.body("peg").xpos)[:2]
        if not (has_slid or seen["gripper_open"]):
            data.joint(data.model.body("nut").jntadr[0]).qpos[:3] += (
                slip * data.body("nut").xmat[::3]
            )
            has_slid = True
        seen = env.step((decision.action, decision.path))[0]
    raise AssertionError("it never let go")


def test_it_is_the_nut_that_is_aimed_at_the_peg_however_it_lies_in_the_hand(agent):
    gaps = [np.linalg.norm(nut_at_release(agent, seed, 0.012)) for seed in range(5)]
    assert np.median(gaps) < 0.012 / 2


def test_the_grasp_follows_one_thing_and_the_release_another(model):
    grasp, release = (stage for stage in stages_of(model) if stage.steps[0].motion.grips)
    assert None not in (grasp.landmark, release.landmark)
    assert grasp.landmark != release.landmark
    assert max(grasp.error, release.error) < 0.012


def test_train_says_what_it_has_learned(home):
    text = (home / "run/learned/summary.txt").read_text()
    assert '"put the square nut on the square peg", from 8 demos' in text
    assert all(word in text for word in ("closes", "opens", "thing 2", " mm"))
    assert len(list((home / "run/learned").glob("*.png"))) == 1


def test_a_step_on_which_the_demos_disagree_is_named(model):
    def scattered(number, stage):
        targets = stage.targets.copy()
        targets[:, 0, 3] += 0.03 * np.arange(len(targets)) * (number == grasp)
        return replace(stage, targets=targets)

    stages = list(stages_of(model))
    grasp = next(n for n, stage in enumerate(stages) if stage.steps[0].motion.grips)
    said = f"disagree on step {grasp + 1}"
    assert said not in " ".join(advice(model, stages))
    assert said in " ".join(advice(model, [scattered(*each) for each in enumerate(stages)]))


def test_a_stored_model_gives_the_same_targets(model):
    (again,) = restored_task_models(stored_task_models([model]))
    for trace, other in zip(model.traces, again.traces, strict=True):
        np.testing.assert_allclose(
            trace.target(1, trace.placements), other.target(1, other.placements), atol=1e-4
        )


def test_the_network_trains_long_only_if_it_must_lead(home, model):
    demos, config = read_dataset(home / "data"), load_config("finetune")
    led, leading = (
        Effort.of(demos, [replace(model, leads=leads, has_rivals=False)]).applied(config)
        for leads in (True, False)
    )
    assert 10 * led.train.steps < leading.train.steps
    assert led.augment.mess_copies == 0 < leading.augment.mess_copies
    assert (led.augment.yaw_deg, leading.augment.yaw_deg) == (45, 180)  # for so few demos
    chosen = load_config("finetune", ["train.steps=7"])
    assert Effort.of(demos, [model]).applied(chosen).train.steps == 7
