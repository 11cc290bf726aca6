"""Features and directions are the same under any BLAS, because nothing in them rounds a sum."""

import numpy as np
import pytest
from scipy.linalg import subspace_angles

from genbits.codes import anchors, maps
from genbits.codes.coder import CodeError
from genbits.codes.models import LARGEST_FEATURE, Scores


class Checked(np.ndarray):
    """An array whose products fail unless every partial sum, in any order, is a whole number that a float holds."""

    products = 0

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        plain = [np.asarray(part) if isinstance(part, Checked) else part for part in inputs]
        if "out" in options:
            options["out"] = tuple(map(np.asarray, options["out"]))
        result = getattr(ufunc, method)(*plain, **options)
        if ufunc is np.matmul:
            Checked.products += 1
            assert all((part == np.rint(part)).all() for part in plain)
            reach = abs(plain[0]).astype(float) @ abs(plain[1]).astype(float)
            assert (reach <= 2 ** (np.finfo(result.dtype).nmant + 1)).all()
        return result.view(Checked) if isinstance(result, np.ndarray) else result


@pytest.mark.parametrize("shape", [(48, 48, 3), (28, 28, 1), (5, 200, 4), (1, 2, 2), (47, 21, 3)])
@pytest.mark.parametrize("which", [0, 1, 2])
def test_maps_are_exact_on_the_harshest_images(shape, which, monkeypatch):
    tents = maps._tents
    monkeypatch.setattr(maps, "_tents", lambda *size: tents(*size).view(Checked))
    rows, columns, channels = np.indices(shape)
    patterns = [
        rows // 2 + channels,
        columns // 2,
        rows + columns,
        (rows + columns) // 2,
        2 * columns // shape[1],
        0 * rows + 1,
    ]
    images = np.array([255 * (pattern % 2) for pattern in patterns], np.uint8)
    before = Checked.products
    features = maps.mapped(images, which)
    assert Checked.products > before
    assert 0 <= features.min() < features.max() < LARGEST_FEATURE / 4
    np.testing.assert_array_equal(features[2:3], maps.mapped(images[2:3], which))


def test_slanted_and_shifted_writing_is_set_upright():
    rows, columns = np.indices((28, 28))
    bars = [abs(columns - middle - slant * (rows - 14)) < 2.5 for middle, slant in ((14, 0), (10, 0.4))]
    grey = np.stack([255 * (bar & (abs(rows - 14) < 9)) for bar in bars], -1).astype(np.int16)
    straight, mended = maps._upright(grey).transpose(2, 0, 1)
    assert abs(straight - mended).mean() < abs(grey[..., 0] - grey[..., 1]).mean() / 5


def test_directions_are_exact_at_the_limits():
    rng = np.random.default_rng(0)
    signs = rng.choice([-1, 1], (300, 1)) * np.where(rng.random((300, anchors.WIDEST)) < 0.02, -1, 1)
    before = Checked.products
    anchors.directions((LARGEST_FEATURE * signs).astype(np.int16).view(Checked), 5)
    assert Checked.products > before + 20


def test_directions_are_the_principal_axes():
    rng = np.random.default_rng(0)
    turn = np.linalg.qr(rng.normal(size=(30, 30)))[0]
    x = np.rint(rng.normal(size=(500, 30)) * 2000 * 0.6 ** np.arange(30) @ turn + 300).astype(np.int16)
    centre, axes = anchors.directions(x, 6)
    truth = np.linalg.svd(x - x.mean(0))[2]
    np.testing.assert_allclose(centre, x.mean(0), atol=0.5)
    assert subspace_angles(axes[:4].T, truth[:4].T).max() < 0.1
    np.testing.assert_array_equal(anchors.directions(x, 3)[1], axes[:3])


def test_weights_too_large_to_add_exactly_are_refused():
    with pytest.raises(CodeError, match="exactly"):
        Scores(np.full((1000, 2), 2.0**30), np.zeros(2))


def test_the_draw_ignores_the_order_of_rows_and_splits_equal_ones():
    contents = [b"%d" % (row % 500) if row < 1000 else b"blank" for row in range(2000)]
    drawn = [contents[row] for row in anchors.drawn_order(contents)]
    assert drawn == [contents[::-1][row] for row in anchors.drawn_order(contents[::-1])]
    assert 70 < drawn[:200].count(b"blank") < 130
