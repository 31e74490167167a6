"""The reference is Python's own integers, which have no limit."""
import operator

import numpy as np

from arrays import answered, ask, assert_same, calc, random, write

LEAST, MOST = -2 ** 63, 2 ** 64 - 1
OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "<": operator.lt, "==": operator.eq, "//": lambda a, b: a // b if b else 0, "%": lambda a, b: a % b if b else 0,
}
COUNTED = {"<<": operator.lshift, ">>": operator.rshift, "**": operator.pow}


def random_integers(kind, count=400):
    """Of every magnitude, with the ends of the type."""
    limits = np.iinfo(kind)
    values = random.integers(limits.min, limits.max, count, kind) >> random.integers(0, limits.bits, count).astype(kind)
    values[:4] = limits.min, limits.max, 0, 1
    return random.permutation(values)


def check_operators(operators, a, b):
    """One kernel does them all, a row each. It gives each result in two parts, as neither i64 nor u64 holds all."""
    wanted = np.array([[int(f(x, y)) for x, y in zip(a.tolist(), b.tolist())] for f in operators.values()], object)
    fits = np.array((wanted >= LEAST) & (wanted <= MOST), bool)
    choice = " else ".join(f"(a {sign} b) if k == {i}" for i, sign in enumerate(operators)) + " else 0"
    inputs = dict(a=a, b=b, k=np.arange(len(operators), dtype="u1")[:, None], fits=fits,
                  part=np.array([True, False])[:, None, None])
    high, low = calc("where(fits, where(part, r >> 32, r & 0xffffffff), 0)", inputs, let=dict(r=choice), dtype="i64")
    assert (high.astype(object) * 2 ** 32 + low == np.where(fits, wanted, 0)).all(), (a.dtype, b.dtype)


def test_every_operator_is_exact():
    for left, right in ("i8", "i8"), ("u8", "i4"), ("i2", "i1"):
        check_operators(OPERATORS, random_integers(left), random_integers(right))
    values = random_integers("i8")
    counts = random.integers(0, 70, 400).astype("u1") >> random_integers("u1") % 5
    check_operators(COUNTED, values, counts)


def test_past_64_bits_the_job_fails():
    for expression, values in [("a * a", [2 ** 32]), ("a * -2", [2 ** 62 + 1]), ("a + a + a", [2 ** 63 - 1]),
                               ("(a << 64) >> 64", [1]), ("3 ** a", [41]), ("2 ** a", [-1]), ("a + 2 ** 64", [0])]:
        for more in dict[str, object](stats=True), dict[str, object](output="out.npy", dtype="f64"):
            assert "64 bits" in ask(expression, dict(a=np.array(values)), **more)["error"], expression
    assert "does not fit i64" in ask("a + 1", dict(a=np.array([2 ** 63 - 1])), output="out.npy")["error"]


def test_what_is_not_used_cannot_fail():
    a = np.array([3, 2 ** 62, LEAST])
    assert calc("where(abs(a) < 10, a * a, -1)", dict(a=a)).tolist() == [9, -1, -1]
    assert answered("a * a", dict(a=a[::2]), nodata=LEAST, stats=True)["sum"] == 9


def test_the_default_type_holds_the_result():
    stamp = 1700000000123456789
    for expression, a, kind in [("a + 1", np.array([stamp]), "i8"), ("a - 1", np.array([MOST], "u8"), "u8"),
                                ("a * a", np.array([2 ** 32 - 1], "u4"), "u8"), ("a % 10", np.array([stamp]), "f8"),
                                ("a + (2 ** 64 - 1) // 2 ** 40", np.array([65535], "u2"), "f8")]:
        got = calc(expression, dict(a=a))
        assert got.dtype == kind and int(got[0]) == eval(expression, dict(a=int(a[0]))), (expression, got)
    assert calc("a + 1", dict(a=write("a.csv", f"{stamp},-3\n"))).tolist() == [[stamp + 1, -2]]


def test_statistics_are_exact():
    a = random.integers(2 ** 55, 2 ** 55 + 1000, 200)
    answer = answered("a", dict(a=a), stats=True, histogram=3)
    assert [answer[key] for key in ("min", "max", "sum")] == [int(a.min()), int(a.max()), sum(a.tolist())]
    assert abs(answer["std"] / (a - 2 ** 55).std() - 1) < 1e-9
    assert_same(calc("a / 2 ** 55", dict(a=-a)), -a / 2 ** 55)


def test_inverting_an_unsigned_type_is_as_in_numpy():
    for left, right in ("u1", "u1"), ("u2", "u1"), ("u8", "u8"), ("i2", "u1"):
        arrays = dict(a=random_integers(left), b=random_integers(right))
        for expression in "~a", "a & ~b", "~(a >> 1 | b)":
            wanted = eval(expression, dict(arrays))
            assert_same(calc(expression, arrays, dtype=left[0] + "64"), wanted, (expression, left, right))


def test_a_nodata_value_of_64_bits_is_exact():
    for kind, marker in ("u8", MOST), ("i8", 2 ** 63 - 1), ("i8", LEAST + 2), ("i8", 2 ** 53 + 1):
        a = np.array([marker, marker - 1, marker], kind)
        answer = answered("a", dict(a=a), nodata=str(marker), stats=True)
        assert (answer["count"], answer["max"]) == (1, marker - 1), answer
    assert calc("a", dict(a=write("a.csv", f"{MOST},1\n"))).tolist() == [[MOST, 1]]
