from dataclasses import replace

import pytest
import roma
import torch

from agents.config import load_config
from agents.network.heads.anchors import Anchors
from agents.network.heads.faces import face_directions
from agents.network.heads.prediction import Action
from agents.network.heads.votes import Votes, VotesHead
from agents.paper.discrete import CellScores, Grid
from maniegs.equivariant.block import Tokens
from maniegs.geometry.rigid import Pose, matrix_to_wxyz
from maniegs.perception.frame import PatchScene
from tests.support.symmetry import gaussians, rotations


def test_votes_choose_the_stronger_goal_and_not_the_average_of_two():
    goals, turns = torch.tensor([[0.2, 0, 0], [0.6, 0, 0]]), rotations(2).float()
    goal_of_token = torch.tensor([0, 1, 1, 1])
    positions = goals[goal_of_token][None]
    votes = Votes(
        log_weights=torch.tensor([[0.4, 0.2, 0.2, 0.2]]).log(),  # the lone vote is the surest
        flag_logits=(8.0 * goal_of_token - 4)[None, :, None].expand(1, 4, 2),
        voters=positions,
        positions=positions,
        spreads=torch.full((1, 4), 0.01),
        rotations=turns[goal_of_token][None, :, None],
        rotation_log_weights=torch.zeros(1, 4, 1),
    )
    action = votes.best()[0]
    torch.testing.assert_close(action.pose.position, goals[1])
    torch.testing.assert_close(action.pose.rotation, turns[1])
    assert action.flags.tolist() == [1, 1]


def test_each_rotation_comes_with_its_quarter_turns_about_the_approach():
    config = load_config("tiny", ["policy.faces=false", "policy.quarter_turns=true"])
    encoder = config.encoder
    up, origin = torch.tensor([[0.0, 0, 1]]), torch.zeros(1, 3)
    answers = torch.randn(1, 5, encoder.scalars)
    tokens = Tokens(answers, torch.randn(9, 1, 5, encoder.channels), torch.randn(1, 5, 3), up)
    scene = PatchScene(None, up, origin, Pose(rotations(1).float(), origin), None)
    votes = VotesHead(encoder, config.policy)(answers, tokens, scene)
    turned = votes.rotations.unflatten(2, (4, 3))
    quarters = roma.rotvec_to_rotmat(torch.arange(4)[:, None] * torch.pi / 2 * up)
    torch.testing.assert_close(turned, turned[:, :, :1] @ quarters[:, None])


@pytest.mark.parametrize(
    ("logits", "expected"),
    [
        ([-20, -20, -20], [0.1, 0.2, 0.3]),
        ([20, -20, -20], [0.4, 0.5, 0.3]),
        ([-20, 20, -20], [0.1, 0.2, 0.6]),
        ([20, -20, 20], [0.4, 0.5, -0.1]),
    ],
)
def test_a_vote_can_take_its_place_and_its_height_from_different_things(logits, expected):
    anchors = Anchors(3)
    anchors.logits = torch.nn.Identity()
    up, base, token, gripper = torch.tensor(
        [[[0, 0, 1]], [[7, 8, -0.1]], [[0.1, 0.2, 0.3]], [[0.4, 0.5, 0.6]]]
    )
    scene = PatchScene(None, up, base, Pose(None, gripper), None)
    starts = anchors(torch.tensor([[logits]]).float(), token[None], scene)
    torch.testing.assert_close(starts[0, 0], torch.tensor(expected))


@pytest.mark.parametrize(("cube_deg", "expected_deg"), [(20, 110), (70, 70), (-100, 80)])
def test_faces_give_the_cubes_direction_that_is_nearest_to_the_fingers(cube_deg, expected_deg):
    top_and_two_sides = torch.tensor([[0.0, 0, 0], [0, 90, cube_deg], [0, 90, cube_deg + 90]])
    axes = roma.euler_to_rotmat("xyz", top_and_two_sides, degrees=True)
    patch = replace(
        gaussians(1, 1, 3, reach=0.01).to(torch.float32), quats=matrix_to_wxyz(axes)[None, None]
    )
    up, origin = torch.tensor([[0.0, 0, 1]]), torch.zeros(1, 3)
    downwards = Pose(torch.diag(torch.tensor([-1.0, 1, -1]))[None], origin)
    places = torch.tensor([[[0.0, 0, 0], [0.3, 0, 0]]])
    near, far = face_directions(PatchScene(patch, up, origin, downwards, None), places)[0]
    angle = torch.tensor(expected_deg).deg2rad()
    torch.testing.assert_close(near[:2], torch.stack([angle.cos(), angle.sin()]), atol=0.01, rtol=0)
    assert far.norm() < 1e-6


def cell_scores(axis_logits, angle_logits):
    tokens = axis_logits.shape[1]
    grid = Grid(low=(0.0, -0.02, 0.1), shape=(5, 5, 5))
    weights, flags = torch.randn(1, tokens), torch.zeros(1, tokens, 2)
    return CellScores(weights, flags, axis_logits.log_softmax(-1), angle_logits, grid)


def test_cell_probabilities_sum_to_one():
    scores = cell_scores(torch.randn(1, 4, 3, 5), torch.zeros(1, 4, 3, 72))
    cells = torch.cartesian_prod(*[torch.arange(5)] * 3)
    assert float(scores.log_probability(cells[None]).exp().sum()) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("degrees", [(180, 0, 33), (-91, 12, -179), (3, -44, 0)])
def test_a_fitted_discrete_head_answers_with_the_targets_cell_and_bins(degrees):
    rotation = roma.euler_to_rotmat("xyz", torch.tensor([degrees]).float(), degrees=True)
    truth = Action(Pose(rotation, torch.tensor([[0.032, -0.011, 0.149]])), torch.ones(1, 2))
    logits = [torch.zeros(1, 2, 3, size, requires_grad=True) for size in (5, 72)]
    gradients = torch.autograd.grad(cell_scores(*logits).loss(truth).mean(), logits)
    pose = cell_scores(*(-100 * gradient for gradient in gradients)).best().pose
    torch.testing.assert_close(pose.position, torch.tensor([[0.035, -0.015, 0.145]]))
    binned = 5 * (torch.tensor([degrees]) / 5).round()
    torch.testing.assert_close(pose.rotation, roma.euler_to_rotmat("xyz", binned, degrees=True))
