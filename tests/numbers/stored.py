"""No palette, scaling or expansion of bits comes between a picture's file and the numbers."""
import numpy as np
from PIL import Image

from arrays import assert_same, calc, ok, random, write

LABELS = random.integers(0, 4, (5, 7), dtype=np.uint8)


def palette_picture():
    picture = Image.fromarray(LABELS, "P")
    picture.putpalette([9, 0, 0, 0, 128, 0, 0, 128, 0, 128, 128, 7])
    return picture


def test_a_palette_picture_gives_its_indices():
    for name, options in [("a.png", {}), ("b.png", dict(bits=2, transparency=0)), ("a.gif", dict(optimize=False)),
                          ("a.bmp", {}), ("a.tif", {}), ("a.tga", {}), ("b.tga", dict(rle=True))]:
        palette_picture().save(name, **options)
        assert_same(calc("a", dict(a=name)), LABELS, name)


def test_samples_are_not_stretched():
    for name in "a.png", "a.tif", "a.bmp":
        Image.fromarray(LABELS > 1).save(name)
        assert_same(calc("a", dict(a=name)), LABELS > 1, name)
    for most in 3, 100, 1000, 4095:
        values = random.integers(0, most + 1, (5, 7))
        write("a.pgm", f"P2 7 5 {most} " + " ".join(map(str, values.ravel())) + "\n")
        assert_same(calc("a", dict(a="a.pgm")), values, most)
    Image.fromarray(LABELS).save("key.png", transparency=2)
    assert_same(calc("a", dict(a="key.png")), LABELS)


def test_run_and_matmul_see_the_same():
    palette_picture().save("a.png")
    np.save("identity.npy", np.eye(7, dtype="i4"))
    ok("matmul", "a.png", "identity.npy", "-o", "product.npy")
    assert_same(np.load("product.npy"), LABELS)
    write("k.comp", "layout(local_size_x = 1) in; layout(binding = 0) buffer Y { uint y[]; }; void main() {}")
    ok("run", "k.comp", "--inout", "y=a.png,copy.npy")
    assert_same(np.load("copy.npy"), LABELS)
