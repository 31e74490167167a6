"""The reference is NumPy, on the same text."""
import numpy as np

from arrays import answered, ask, assert_same, calc, ok, random, write


def test_a_literal_takes_the_type_of_the_array_beside_it():
    tenths = np.arange(40) / 10
    inputs = dict(h=tenths.astype("f2"), s=tenths.astype("f4"), d=tenths, u=np.arange(40, dtype="u1"),
                  i=np.arange(40, dtype="i4"))
    for expression in ["(s <= 0.3) * 1 + (s > 0.7) * 2 + (h == 0.1) * 4", "(s * 3 == 0.1 * 9) | (i == 7) | (d == 1.1)",
                       "floor(s / 0.1) + floor(d / 0.1)", "(u * 0.1 <= 0.3) * 1 + where(u / 10 == 0.7, 2, 0)"]:
        # Before NumPy 2, an array of u8 and a float made f16.
        wanted = eval(expression, vars(np), {**inputs, "u": np.arange(40)})
        assert_same(calc(expression, inputs), wanted, expression)
    assert_same(calc("s == 0.1", inputs, dtype="i32"), inputs["s"] == 0.1)
    assert_same(calc("s * 0.1 + i", inputs), inputs["s"] * np.float32(0.1) + inputs["i"])


def test_nan_and_infinity_survive_the_drivers_algebra():
    for kind in "f4", "f8":
        a = np.array([np.nan, np.inf, -np.inf, 2], kind)
        for expression in "a * (a < 0)", "a - a":
            assert_same(calc(expression, dict(a=a)), eval(expression), expression)


def test_the_deviation_survives_any_magnitude():
    values = random.normal(3, 1, 9000)
    for kind, scale in ("f8", 1e300), ("f8", 1e-300), ("f4", 1e37), ("f4", 1e-30):
        a = (values * scale).astype(kind)
        answer = answered("a", dict(a=a), stats=True)
        assert abs(answer["std"] / scale / values.std() - 1) < 1e-5, (kind, scale, answer)
        assert abs(answer["mean"] / scale / values.mean() - 1) < 1e-5 and answer["max"] == a.max()


def test_gaps_spread_unless_they_are_asked_about():
    for kind in "f4", "i2", "i8":
        a, b = (np.where(random.random(50) < 0.4, -99, random.integers(-5, 5, 50)).astype(kind) for _ in "ab")
        nans = {name: np.where(values == -99, np.nan, values) for name, values in dict(a=a, b=b).items()}
        expression = "where(isnan(a), b, a) + fmax(a, b) * 16 + isfinite(b) * 256"
        got = calc(expression, dict(a=a, b=b), nodata=-99, result_nodata="nan", dtype="f32")
        assert_same(got, eval(expression, vars(np), nans), kind)
        got = calc("where(a > 0, b, 7)", dict(a=a, b=b), nodata=-99, result_nodata=99, dtype="i8")
        assert_same(got, np.where((a == -99) | (a > 0) & (b == -99), 99, np.where(a > 0, b, 7)), kind)


def test_a_result_is_never_taken_for_a_gap():
    a = np.array([5, 0, 10], "u1")
    assert_same(calc("a - 5", dict(a=a), nodata=0), [0, np.nan, 5])
    assert "--result-nodata" in ask("a - 5", dict(a=a), nodata=0, dtype="u8", output="out.npy")["error"]
    assert "--result-nodata" in ask("a - 5", dict(a=a), nodata=0, result_nodata=5, output="out.npy")["error"]


def test_a_rough_quotient_is_refined_without_a_fused_multiply_add():
    write("k.comp", """layout(local_size_x = 64) in;
        #include "common/maths.glsl"
        layout(binding = 0) buffer A { vec4 rows[]; };
        void main() {
          uint i = gl_GlobalInvocationID.x;
          if (i < rows.length()) rows[i].w = refined_quotient(rows[i].z, rows[i].x, rows[i].y);
        }""")
    quotient, b = random.integers(1, 4000, (2, 5000)).astype("f4")
    rough = (quotient.view("i4") + random.integers(-3, 4, 5000).astype("i4")).view("f4")
    np.save("rows.npy", np.stack([quotient * b, b, rough, b], 1))
    ok("run", "k.comp", "--inout", "rows=rows.npy")
    assert_same(np.load("rows.npy")[:, 3], quotient)


def test_bins_are_as_in_numpy():
    for a, bins in (np.linspace(0, 1, 11).astype("f4"), 10), (random.integers(17 * 10 ** 17, 18 * 10 ** 17, 9), 4):
        # NumPy 2 would work out the edges for f32 in f32, and put 0.9 below the edge 0.9.
        edges = np.linspace(float(a.min()), float(a.max()), bins + 1).astype(np.result_type(a, "f4"))
        counts = np.histogram(a.astype(edges.dtype), edges)[0]
        assert answered("a", dict(a=a), histogram=bins)["histogram"]["counts"] == counts.tolist()
    assert answered("a", dict(a=np.array([-1e308, 1, 1e308])), histogram=2)["histogram"]["counts"] == [1, 2]
    assert "too narrow" in ask("a", dict(a=17 * 10 ** 17 + np.arange(5)), histogram=4)["error"]


def test_an_extreme_literal_beside_small_integers_is_f64():
    a = random.integers(0, 256, 50).astype("u1")
    for expression in "a * 1e39", "a * 0.01 + 1600000000":
        assert np.allclose(calc(expression, dict(a=a)), eval(expression, dict(a=a.astype("f8"))), 1e-15, 0)
