"""An array that replaces its own input."""
from pathlib import Path

import numpy as np

from arrays import assert_same, ok, refused, write

DOUBLE = ("run", "double.comp", "--inout")


def write_kernel():
    write("double.comp", """layout(local_size_x = 64) in;
        layout(binding = 0) buffer Y { float y[]; };
        void main() { if (gl_GlobalInvocationID.x < y.length()) y[gl_GlobalInvocationID.x] *= 2; }""")


def check_guarded(name, loss, *words):
    """The command is refused with a message that names the loss, and the file is unchanged."""
    before = Path(name).read_bytes()
    refused(loss, *words)
    assert Path(name).read_bytes() == before


def test_run_keeps_the_type_or_refuses():
    write_kernel()
    for values in np.array([0.1, 1e-60]), np.array([123456789], "i4"):
        np.save("y.npy", values)
        check_guarded("y.npy", "precision", *DOUBLE, "y=y.npy")
    ok(*DOUBLE, "y=y.npy", "--force")
    assert np.load("y.npy").dtype == "f4"
    for values in np.array([0.5, -3]), np.array([1234567], "i4"):
        np.save("y.npy", values)
        ok(*DOUBLE, "y=y.npy")
        assert np.load("y.npy").dtype == values.dtype
        assert_same(np.load("y.npy"), 2 * values)


def test_a_table_keeps_its_headings_or_is_refused():
    write_kernel()
    head = '# by hand\n"east, m",=north\n'
    ok(*DOUBLE, "y=" + write("y.csv", head + "0.1,2\n"))
    ok("calc", "y * 2", "y=y.csv", "-o", "y.csv")
    assert Path("y.csv").read_text() == head + "0.4,8\n"
    check_guarded("y.csv", "headings", "matmul", "y.csv", write("column.csv", "1\n1\n"), "-o", "y.csv")
    check_guarded(write("y.csv", "1700000000.123\n"), "precision", *DOUBLE, "y=y.csv")
    check_guarded(write("y.csv", "name,a\nPeru,1\n"), "labels", "calc", "y", "y=y.csv", "-o", "y.csv")


def test_calc_guards_bands_and_precision():
    np.save("a.npy", np.full((2, 2, 3), 0.1))
    check_guarded("a.npy", "2 of its 3 bands", "calc", "a", "a=a.npy:1", "-o", "a.npy")
    check_guarded("a.npy", "f64 to f32", "calc", "a", "a=a.npy", "--dtype", "f32", "-o", "a.npy")


def test_a_picture_is_not_clipped_and_integers_keep_their_digits():
    np.save("a.npy", np.full((2, 2), 200, "u1"))
    ok("calc", "a", "a=a.npy", "-o", "a.png")
    check_guarded("a.png", "4 values that do not fit", "calc", "a * 2", "a=a.png", "-o", "a.png")
    check_guarded(write("t.csv", "1234567890123456789,1.5\n"), "digits", "calc", "t", "t=t.csv", "-o", "t.csv")
