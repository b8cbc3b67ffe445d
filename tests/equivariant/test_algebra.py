import torch

from maniegs.equivariant import algebra
from tests.support.symmetry import assert_same, normal


def trace(matrices):
    return matrices.diagonal(dim1=-2, dim2=-1).sum(-1)


def test_coordinates_keep_the_matrix_and_its_norm():
    matrices = normal(5, 3, 3)
    channels = algebra.to_coordinates(matrices)
    assert_same(algebra.to_matrices(channels), matrices)
    assert_same(channels.norm(dim=0), torch.linalg.matrix_norm(matrices))


def test_hat_is_the_cross_product_and_its_inverse_reads_the_skew_part():
    v, w, noise = normal(5, 3), normal(5, 3), normal(5, 3, 3)
    hats = algebra.to_matrices(algebra.from_vectors(v))
    assert_same((hats @ w[..., None])[..., 0], torch.linalg.cross(v, w))
    assert_same(algebra.to_vectors(algebra.to_coordinates(hats + noise + noise.mT)), v)


def test_form_and_bracket_match_their_definitions():
    x, y = normal(2, 4, 5, 3, 3)
    left, right = algebra.to_coordinates(x), algebra.to_coordinates(y)
    form = 6 * trace(x @ y) - trace(x) * trace(y)
    assert_same(algebra.killing_form(left, right), form)
    assert_same((algebra.lowered(left) * right).sum(0), form)
    assert_same(algebra.to_matrices(algebra.bracket(left, right)), x @ y - y @ x)


def test_bracket_with_an_axis_matches_the_commutator():
    axis, x = normal(4, 3), normal(4, 5, 3, 3)
    result = algebra.bracket_with_axis(axis, algebra.to_coordinates(x))
    hats = algebra.hat(axis)[:, None]
    assert_same(algebra.to_matrices(result), hats @ x - x @ hats)
