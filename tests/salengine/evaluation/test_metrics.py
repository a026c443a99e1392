import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter

from salengine.data.fixations import Fixations
from salengine.evaluation import metrics
from salengine.evaluation.statistics import Estimate, estimates, holm, sign_flip_p
from salengine.models import maps


def test_values_worked_by_hand():
    values = np.array([[0.0, 1], [1, 2]])
    assert metrics.auc(np.array([1.0, 2]), values) == pytest.approx((0.5 + 0.875) / 2)
    assert metrics.nss(np.array([2.0]), values) == pytest.approx(2**0.5)
    assert metrics.sim(values, np.ones((2, 2))) == pytest.approx(0.75)
    assert metrics.kld(np.ones((2, 2)), values) == pytest.approx(0.5 * np.log(2))
    assert metrics.cc(values, 3 - 2 * values) == pytest.approx(-1)
    assert metrics.map_information_gain(np.array([2.0]), values, np.log([0.25])) == pytest.approx(1)


def test_a_flat_map_scores_chance():
    flat = maps.resize(np.full((7, 9), 0.3, np.float32), (50, 60))
    assert metrics.nss(flat[0], flat) == 0 and metrics.cc(flat, np.eye(50, 60)) == 0


def test_tensors_score_as_arrays_do():
    a, b = np.random.default_rng(0).random((2, 8, 8))
    for metric in (metrics.cc, metrics.kld, metrics.nss):
        assert float(metric(torch.tensor(a), torch.tensor(b))) == pytest.approx(metric(a, b))


def test_the_heat_map_is_a_mirrored_blur_of_the_fixations():
    x, y = np.array([0.2, 30.9, 30.1, 59.5]), np.array([0.0, 20.5, 20.5, 3])
    counts = np.zeros((40, 60))
    np.add.at(counts, (y.astype(int), x.astype(int)), 0.25)
    found = metrics.heat_map(Fixations(x, y, np.full(4, ""), np.zeros(4)), (40, 60), 6)
    np.testing.assert_allclose(found, gaussian_filter(counts, 6), atol=1e-8)


@pytest.mark.parametrize("shape", [(120, 160), (601, 803)])
def test_a_wide_blur_is_a_gaussian(shape):
    values = maps.resize(np.random.default_rng(0).random((12, 16)) ** 8, shape)
    np.testing.assert_allclose(maps.blur(values, 24, 24), gaussian_filter(values, 24, mode="nearest"), atol=2e-3)


def test_intervals_cover_and_tests_hold_their_level():
    noise = np.random.default_rng(1).normal(size=(60, 400))
    assert 0.91 < np.mean([one.low < 0 < one.high for one in estimates(noise)]) < 0.98
    assert 0.02 < np.mean(np.array(sign_flip_p(noise)) < 0.05) < 0.08
    assert max(sign_flip_p(noise + 1)) < 0.001 and sign_flip_p(np.zeros((9, 1))) == [1]


def test_too_few_images_get_no_interval():
    assert estimates(np.array([[1, np.nan], [2, 1]])) == [Estimate(1.5), None]
    assert -Estimate(1, 0.5, 2) == Estimate(-1, -2, -0.5)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
