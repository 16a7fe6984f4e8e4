"""svd() and spectrum(), against NumPy's LAPACK in double precision."""
import gc
import tracemalloc

import numpy as np
import pytest

import svdimg

BASE = np.random.default_rng(1).integers(0, 100, (90, 6)) @ \
    np.random.default_rng(2).random((6, 70)) / 5 + np.random.default_rng(3).random((90, 70)) * 9


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


MATRICES = {
    **{name: BASE.astype(name) for name in "u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8 g >f8 >u2".split()},
    "bool": BASE > 35, "list": BASE.tolist(), "transposed": BASE.T, "reversed": BASE[::-1, ::-2],
    "a channel": np.dstack([BASE, BASE]).astype("u1")[..., 1], "unaligned": unaligned(BASE),
    "read-only": np.frombuffer(BASE.tobytes()).reshape(BASE.shape),
    "sliding": np.lib.stride_tricks.sliding_window_view(BASE.ravel()[:200], 50),
    "a field": np.rec.fromarrays([BASE.astype("u1"), BASE])["f1"],
    "nothing masked": np.ma.array(BASE), "large integers": BASE.astype("i8") + 2 ** 30,
}


@pytest.mark.parametrize("name", MATRICES)
def test_any_real_matrix_gets_its_best_layers(name):
    given = MATRICES[name]
    a = np.array(given, np.float64)
    truth = np.linalg.svd(a, compute_uv=False)
    u, s, vt = svdimg.svd(given, rank=5)
    assert (u.shape, s.shape, vt.shape) == ((len(a), 5), (5,), (5, a.shape[1]))
    assert np.linalg.norm(a - u * s @ vt) <= 1.0001 * np.linalg.norm(truth[5:])
    assert np.allclose(u.T @ u, np.eye(5), atol=1e-4)
    assert np.allclose(vt @ vt.T, np.eye(5), atol=1e-4)
    assert np.allclose(svdimg.spectrum(given), truth, rtol=0, atol=1e-6 * truth[0])
    assert np.array_equal(np.array(given, np.float64), a)


@pytest.mark.parametrize("a", [np.broadcast_to([1.0, 2, 3], (40, 3)), np.broadcast_to(2.0, (9, 7)),
                               np.zeros((5, 4)), [[3]], np.arange(9)[:, None]])
def test_a_matrix_of_rank_one_comes_back(a):
    u, s, vt = svdimg.svd(a, 1)
    assert np.allclose(u * s @ vt, a, atol=1e-5)


def test_an_error_gives_the_smallest_rank():
    tails = np.sqrt(np.cumsum(np.linalg.svd(BASE, compute_uv=False)[::-1] ** 2))[::-1]
    assert len(svdimg.svd(BASE, error=0.05)[1]) == np.argmax(tails < 0.05 * tails[0])


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
def test_the_usual_types_are_not_copied(dtype):
    a = np.tile(BASE, (6, 6)).astype(dtype)
    tracemalloc.start()
    svdimg.svd(a.T, rank=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.size / 4


def test_a_factor_outlives_the_others():
    u = svdimg.svd(BASE, rank=4)[0][:, :2]
    before = u.copy()
    gc.collect()
    svdimg.svd(BASE[::-1], rank=4)
    assert np.array_equal(u, before) and u.flags.writeable


@pytest.mark.parametrize("a, options, kind, words", [
    (BASE, {}, ValueError, "rank or an error"),
    (BASE, {"rank": 2, "error": 0.1}, ValueError, "rank or an error"),
    (BASE, {"rank": 71}, ValueError, "no rank 71"),
    (BASE, {"rank": 0}, ValueError, "whole number"),
    (BASE, {"rank": 2.5}, ValueError, "whole number"),
    (BASE, {"rank": "2"}, TypeError, "takes a number"),
    (BASE, {"rank": True}, TypeError, "takes a number"),
    (BASE, {"error": 10}, ValueError, "between 0 and 1"),
    (BASE, {"rank": 2, "threads": -1}, ValueError, "threads"),
    (BASE, {"rank": 2, "max_memory": 100}, svdimg.Error, "memory"),
    (np.where(BASE > 40, np.nan, BASE), {"rank": 2}, ValueError, "finite"),
    (np.ma.masked_greater(BASE, 40), {"rank": 2}, ValueError, "masked"),
    (BASE * 1j, {"rank": 2}, TypeError, "complex"),
    ([["a"]], {"rank": 1}, TypeError, "real numbers"),
    (None, {"rank": 1}, TypeError, "NoneType"),
    (np.zeros((0, 4)), {"rank": 1}, ValueError, "empty"),
    *[(np.ones((2,) * axes), {"rank": 1}, ValueError, "axes") for axes in (0, 1, 3, 7)],
])
def test_bad_arguments_are_named(a, options, kind, words):
    with pytest.raises(kind, match=words):
        svdimg.svd(a, **options)
