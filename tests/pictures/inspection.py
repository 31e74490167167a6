"""gpuc info, beside Pillow and NumPy."""
import json
import os
import subprocess
import tarfile

import numpy as np
from PIL import Image, ImageCms

from files import assert_close, info, noise, png, random, read, saved, scene, tag, tiff, write


def test_a_header_gives_the_size_of_the_upright_picture_and_its_metadata():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    tag(write("a.jpg", saved(noise(), "JPEG", icc_profile=profile.tobytes())), "-Orientation#=6", "-GPSLatitude=48.85",
        "-GPSLongitude=2.29", "-DateTimeOriginal=2024:05:01 12:30:00", "-OffsetTimeOriginal=+02:00")
    write("b.png", png(noise(5, 7, 2).astype(np.uint16)))
    a, b = info("a.jpg", "b.png")
    assert a == dict(input="a.jpg", status="ok", format="jpg", width=24, height=32, channels=3, depth=8, model="rgb",
                     frames=1, profile=ImageCms.getProfileDescription(profile).strip(),
                     date="2024-05-01T12:30:00+02:00", has_position=True)
    assert b == dict(input="b.png", status="ok", format="png", width=7, height=5, channels=2, depth=16, model="gray",
                     frames=1, profile=None, date=None, has_position=False)
    assert info("--check", "a.jpg", "b.png") == [a, b]


def test_every_format_says_the_same_with_and_without_decoding():
    names = [write("in." + kind, saved(noise(), kind)) for kind in "png jpeg tiff webp gif bmp tga ppm".split()]
    assert info(*names) == info("--check", *names)
    assert {(line["width"], line["height"], line["channels"]) for line in info(*names)} == {(32, 24, 3)}


def test_arrays_have_a_shape_and_a_type():
    values = random.normal(1e9, 3, (6, 5, 7))
    np.save("a.npy", values)
    write("b.csv", b"x,y\n1,2\n3,4.5\n")
    bands = random.integers(-99, 99, (8, 9, 6), dtype=np.int16)
    write("c.tif", tiff((bands, {262: 1})))
    a, b, c = info("--stats", "a.npy", "b.csv", "c.tif")
    assert [(line["shape"], line["dtype"]) for line in (a, b, c)] == [([6, 5, 7], "f64"), ([2, 2], "f64"),
                                                                      ([8, 9, 6], "i16")]
    assert_close(a["mean"] + a["std"], [values.mean(), values.std()], 1e-5)
    assert_close([c["mean"], c["std"]], [bands.mean((0, 1)), bands.std((0, 1))], 1e-9)


def test_a_header_shows_signed_and_wide_samples():
    for kind, name in ("i2", "i16"), ("i4", "i32"), ("u4", "u32"), ("f8", "f64"):
        [line] = info(write("a.tif", tiff((noise(2, 3, 1).astype(kind), {262: 1}))))
        assert (line["shape"], line["dtype"]) == ([2, 3], name)
    write("a.tif", tiff((noise(2, 3, 1).astype("i4"), {262: 1})))
    np.save("a.npy", noise().astype("i2"))
    for name in "a.tif", "a.npy":
        outcome = subprocess.run(["gpuc", "compare", name, name], capture_output=True, text=True)
        assert outcome.returncode != 0 and "no white" in outcome.stderr, outcome.stderr


def test_statistics_are_pooled_over_pixels():
    os.makedirs("set/more")
    pictures = {"set/a.png": noise(700, 500), "set/b.jpg": scene(), "set/more/c.png": noise(9, 9, 1)[..., 0],
                "set/more/d.png": noise(9, 9, 4)}
    for name, samples in pictures.items():
        Image.fromarray(samples).save(name)
    *lines, total = info("-r", "--stats", "set")
    assert [line["input"] for line in lines] == list(pictures)
    colours = []
    for line in lines:
        values = np.atleast_3d(Image.open(line["input"])) / 255
        assert_close([line["mean"], line["std"]], [values.mean((0, 1)), values.std((0, 1))], 1e-9)
        colours.append(np.broadcast_to(values[..., :3], (*values.shape[:2], 3)).reshape(-1, 3))
    assert total["files"] == 4
    assert_close([total["mean"], total["std"]], [np.vstack(colours).mean(0), np.vstack(colours).std(0)], 1e-9)


def test_check_finds_damage_that_a_header_does_not_show():
    jpeg = saved(scene(200, 200), "JPEG")
    pages = bytearray(tiff((noise(), {}), (noise(), {259: 5})))
    names = [write("good.jpg", jpeg), write("cut.jpg", jpeg[:-900]), write("pages.tif", pages), write("last.jpg", jpeg)]
    assert [line["status"] for line in info(*names)] == ["ok"] * 4
    lines = info("--check", *names, "missing.png", status=1)
    assert [line["status"] for line in lines] == ["ok", "error", "error", "ok", "error"]
    assert "cut.jpg" in lines[1]["error"] and sorted(os.listdir()) == sorted(names)


def test_the_hash_is_phash():
    def blotches():
        return Image.fromarray(noise(6, 8)).resize((400, 300), Image.BICUBIC)

    picture = blotches()
    picture.save("a.png")
    picture.resize((200, 150)).save("smaller.jpg", quality=50)
    blotches().save("other.png")
    cosines = np.cos(np.pi * np.outer(np.arange(8), np.arange(32) + 0.5) / 32)
    spectrum = cosines @ np.asarray(picture.convert("L").resize((32, 32), Image.LANCZOS)) @ cosines.T
    wanted = int.from_bytes(np.packbits(spectrum > np.median(spectrum)).tobytes(), "big")
    same, smaller, other = (bin(int(line["hash"], 16) ^ wanted).count("1")
                            for line in info("--hash", "a.png", "smaller.jpg", "other.png"))
    assert same <= 2 and smaller <= 4 and other > 16, (same, smaller, other)


def test_archives_and_pipes_are_read_too():
    with tarfile.open("set.tar", "w") as archive:
        for name in (write("a.png", png(noise())), write("a.json", b"{}"), write("b.jpg", saved(noise(), "JPEG"))):
            archive.add(name)
    for options in (["-q"], ["--check"]):
        assert [line["input"] for line in info(*options, "set.tar")] == ["set.tar/a.png", "set.tar/b.jpg"]
        for name, inputs in (("a.png", ["-"]), ("set.tar", ["stdin/a.png", "stdin/b.jpg"])):
            lines = subprocess.check_output(["gpuc", "info", "--json", *options, "-"], input=read(name)).splitlines()
            assert [json.loads(line)["input"] for line in lines] == inputs


def test_a_line_for_a_person_cannot_be_broken_by_a_name():
    write("a\nb\x1b.png", png(noise(channels=4)))
    line = subprocess.check_output(["gpuc", "info", "."], text=True)
    assert line.endswith(".png: png 32x24, 8-bit rgb with alpha\n") and line[:-1].isprintable(), line
