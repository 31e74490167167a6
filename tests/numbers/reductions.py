"""calc's reductions, shapes and products, beside NumPy on the same text."""
import math

import numpy as np
from session import Session, same

random = np.random.default_rng(21)


def floats(*shape, dtype="f4", nan=0.0):
    values = random.normal(size=shape).astype(dtype)
    values[random.random(shape) < nan] = np.nan
    return values


def test_each_reduction_with_nan_and_ties():
    a = np.round(floats(5, 7, 40, nan=0.03) * 2)
    a[2, 3] = np.nan
    a[0, 0, :2] = np.inf, -np.inf
    with Session("--verify") as calc:
        calc.check("stack([sum(a, axis=2), nansum(a, axis=2), nanmean(a, -1), nanstd(a, axis=2, ddof=1)])", dict(a=a))
        calc.check("stack([max(a, axis=0), nanmin(a, axis=0), median(a, axis=0), nanmedian(a, axis=0)])", dict(a=a))
        calc.check("stack([argmax(a, axis=2), argmin(a, axis=2)])", dict(a=a))
        calc.check("nanargmax(a, axis=1, keepdims=True)", dict(a=a))
        calc.check("nanpercentile(a[1:], [0, 12.5, 100], axis=(0, 2))", dict(a=a), tolerance=1e-6,
                   wanted=np.nanpercentile(a[1:], [0, 12.5, 100], axis=(0, 2)))
        calc.check("any(a > 3, axis=(0, 1)) & ~all(a < 2, axis=(0, 1))", dict(a=a))


def test_integers_are_exact_and_have_numpys_types():
    small = random.integers(0, 256, (300, 5), dtype="u1")
    large = random.integers(-2**55, 2**55, (40, 3))
    with Session("--verify") as calc:
        for text in "s.sum(0)", "max(s, axis=1)", "mean(s)", "s.T[::-2]", "sum(b, axis=0)", "argmin(b)":
            calc.check(text, dict(s=small, b=large))
        calc.check("sum(u)", dict(u=np.array([2**63, 5, 2**62], "u8")))
        calc.check("s[:, 0] - s[:, 1]", dict(s=small), small[:, 0].astype(int) - small[:, 1])
        assert "64 bits" in calc.error("sum(b * 0 + 2**62)", dict(b=large))


def test_long_axes():
    a = floats(3, 9000, nan=0.01)
    a[1, [5000, 8500]] = 9
    with Session("--verify") as calc:
        calc.check("nanargmax(a, axis=1)", dict(a=a))
        calc.check("nanargmin(a.T, axis=0)", dict(a=a))
        calc.check("nanvar(a)", dict(a=a))
        calc.check("nanmedian(a, axis=1)", dict(a=a), np.nanmedian(a, axis=1), 0)
        calc.check("median(a)", dict(a=a), np.nan)
        dates = floats(600, 40, nan=0.2)
        calc.check("nanmedian(d, axis=0)", dict(d=dates))
        b = floats(700, 2, dtype="f8")
        calc.check("percentile(b, [1, 50, 99.9], axis=0)", dict(b=b))


def test_empty_axes():
    a = np.zeros((0, 3), "f4")
    with Session() as calc:
        for text in "sum(a, axis=0)", "mean(a, axis=0)", "median(a, axis=0)", "all(a)", "a.T @ a", "max(a, axis=1)":
            calc.check(text, dict(a=a))
        assert "no cells to choose from" in calc.error("max(a, axis=0)", dict(a=a))


def test_products():
    inputs = dict(x=floats(33, 20), w=floats(20, 9), v=floats(9), t=floats(4, 1, 9, 2), u=floats(3, 2, 5))
    whole: dict = dict(
        i=random.integers(-2**20, 2**20, (6, 50)), b=random.integers(0, 256, (50, 4), dtype="u1"))
    with Session("--verify") as calc:
        calc.check("h = max(x @ w + v, 0); argmax(h @ w.T, axis=1)", inputs)
        calc.check("v @ (t @ u)", inputs)
        calc.check("i @ b", whole)
        calc.check("b.T @ b", whole, whole["b"].T.astype(int) @ whole["b"])


def test_other_functions():
    a = floats(6, 50, nan=0.05)
    a[0, :2] = np.inf, -np.inf
    inputs = dict(a=a, k=random.integers(0, 9, (6, 50)), c=np.array([7, 2]))
    with Session() as calc:
        calc.check("softmax(a[1:] * 30) + softmax(a[1:], axis=0)", inputs)
        calc.check("nan_to_num(a, nan=5)", inputs, np.nan_to_num(a, nan=5), 0)
        calc.check("isin(k, [1, 3]) ^ isin(k, c)", inputs)
        calc.check("digitize(a, [-1, 0, 0.5]) + 4 * digitize(k, c, right=True)", inputs)
        calc.check("b = a[None].squeeze().clip(0, None).round(1)\nb.T.reshape(k.shape) * len(b) * b.ndim", inputs)
        answer = calc.report("count_nonzero(dot(c, k[:2]))", inputs)
        assert answer["value"] == np.count_nonzero(inputs["c"] @ inputs["k"][:2])
        for dtype, tolerance in ("f4", 5e-7), ("f8", 1e-15):
            x = np.linspace(-7, 7, 999).astype(dtype)
            calc.check("erf(x)", dict(x=x), list(map(math.erf, x)), tolerance)


def test_a_sum_is_accurate_and_no_result_depends_on_tiling():
    a = floats(1100, 130) + 1000
    texts = "sum(a)", "std(a, axis=0)", "a - median(a, axis=1, keepdims=True)", "focal_mean(a.T, 1).reshape(-1, 13)"
    with Session() as ample, Session("--max-memory", "96K") as tight:
        same("sum", ample.array("sum(a)", dict(a=a)), a.sum(dtype="f8"), 1e-7)
        for text in texts:
            assert ample.array(text, dict(a=a)).tobytes() == tight.array(text, dict(a=a)).tobytes(), text
        tight.check("a.T @ (a - 1000)", dict(a=a), a.T.astype("f8") @ (a - 1000))


def test_top():
    def expected(values, count):
        rows = values.reshape(-1, values.shape[-1])
        order = np.argsort(-np.nan_to_num(rows, nan=-1e30), axis=1, kind="stable")[:, :count]
        return [[row, rank + 1, index, rows[row, index]] for row in range(len(rows))
                for rank, index in enumerate(order[row]) if not np.isnan(rows[row, index])]

    q, e = np.round(floats(7, 8) * 3), np.round(floats(3000, 8) * 3)
    a = np.round(floats(2, 3, 200, nan=0.3) * 4)
    a[0, 1, 2:] = np.nan
    with Session("--max-memory", "64K") as calc:
        calc.check("q @ e.T", dict(q=q, e=e), expected(q @ e.T, 5), 0, top=5)
        for count in 4, 300:
            calc.check("a", dict(a=a), expected(a, count), 0, top=count)
        assert calc.report("a[1, 0]", dict(a=a), top=1)["top"][0]["index"] == np.nanargmax(a[1, 0])


def test_percentiles_of_the_result():
    a = floats(90, 70, nan=0.1)
    a[0, 0] = np.inf
    finite = a[np.isfinite(a)].astype("f8")
    with Session() as calc:
        answer = calc.report("a", dict(a=a), percentiles=[2, 50], range="10%:90%", histogram=2)
    same("percentiles", np.array([answer["percentiles"][key] for key in ("2", "50")]), np.percentile(finite, [2, 50]),
         1e-7)
    same("range", np.array(answer["histogram"]["edges"][::2]), np.percentile(finite, [10, 90]), 1e-7)
