"""Public HEIC, AVIF and JPEG XL files, beside their libraries' own tools."""
import glob
import os

import numpy as np

from files import assert_close, ok, read, refused, rgba_of, tool, write


def files_in(folder):
    names = [name for name in glob.glob(f"{os.environ['GPUC_CORPUS']}/{folder}/*") if not name.endswith(".txt")]
    assert names
    return names


def check(name, wanted, *options, levels=1):
    ok("--frame", 1, *options, name, "-o", "out.png")
    got = rgba_of("out.png")[..., :wanted.shape[2]]
    assert got.shape == wanted.shape, name
    assert_close(got, wanted, (levels + 0.01) / 255)
    whole = read(name)
    refused("cut", write("cut", whole[:len(whole) * 9 // 10]), "-o", "out.png")


def test_heif():
    for number, name in enumerate(files_in("heif")):
        tool("heif-convert", name, f"{number}.png")
        # Of several pictures, the tool does not say which is the primary one.
        candidates = glob.glob(f"{number}.png") + glob.glob(f"{number}-*.png")
        ok(name, "-o", "out.png")
        ours = rgba_of("out.png")
        alike = [other for other in map(rgba_of, candidates) if other.shape == ours.shape]
        check(name, min(alike, key=lambda other: np.abs(other - ours).max()))


def test_avif():
    for name in files_in("avif"):
        # An HDR picture keeps its values only in its own format.
        if "hdr" in name:
            ok("--quality", 100, "--subsampling", 444, name, "-o", "same.avif")
            tool("avifdec", "same.avif", "same.png")
            tool("avifdec", name, "tool.png")
            assert_close(rgba_of("same.png"), rgba_of("tool.png"), 2 / 1023)
            continue
        tool("avifdec", name, "tool.png")
        check(name, rgba_of("tool.png"), "--no-auto-orient")


def test_jxl():
    for name in files_in("jxl"):
        # djxl 0.7 garbles a PNG of 9 to 15 bits, and leaves lossy grey in linear light if the file has a profile.
        is_grey = "grayscale" in name
        tool("djxl", *(["--color_space=Gra_D65_Rel_SRG"] if is_grey else []), name, "tool.npy")
        wanted = np.load("tool.npy")[0].clip(0, 1)
        if is_grey:
            # gpuc rounds that grey to 8 bits twice: in its profile, and then in sRGB.
            check(name, wanted, "--srgb", levels=3)
        else:
            check(name, wanted)
