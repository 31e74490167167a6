"""Samples that are measurements rather than light."""
import subprocess

import numpy as np
import tifffile

from files import assert_close, noise, ok, png, random, refused, samples_of, tags, tiff, write

INTEGERS = ["i1", "i2", "i4", "u4", "i8", "u8"]


def any_values(kind, shape):
    return random.integers(np.iinfo(kind).min, np.iinfo(kind).max, shape, dtype=kind, endpoint=True)


def test_integers_are_exact_through_crops_turns_and_nearest():
    for kind in INTEGERS:
        values = any_values(kind, (6, 8, 3))
        write("in.tif", tiff((values, {})))
        ok("--crop", "4x3+1+2", "--rotate", 90, "--resize", "200%", "--filter", "nearest", "in.tif", "-o", "out.tif")
        got = samples_of("out.tif")
        assert got.dtype == kind and (got == np.rot90(values[2:5, 1:5], -1).repeat(2, 0).repeat(2, 1)).all()


def test_filtered_integers_keep_their_type_and_scale():
    for kind in ("i2", "i4", "u4"):
        values = random.integers(0 if kind == "u4" else -500, 3000, (8, 8)).astype(kind)
        np.save("in.npy", values)
        got = samples_of("in.npy", "--resize", "50%", "--filter", "box", "--no-linear")
        assert got.dtype == kind
        assert_close(got, values.reshape(4, 2, 4, 2).mean((1, 3)), 0.51)


def test_integers_that_use_their_range_are_pictures():
    levels = noise().astype(np.int64)
    signed = (levels - 128).astype("i1"), (levels * 257 - 32768).astype("i2")
    for values in (*signed, (levels * 0x01010101).astype("u4")):
        ok(write("in.tif", tiff((values, {}))), "-o", "out.png")
        assert (samples_of("out.png", "--depth", 8) == levels).all()


def test_a_result_that_would_show_nothing_is_refused():
    ramp = np.arange(64).reshape(8, 8)
    sparse = np.zeros((600, 600), "u4")
    sparse[301, 17] = 5
    for values, output, hint in [
        ((ramp * 4 + 2).astype("f4"), "out.png", "2:254"),
        ((ramp * -1).astype("f8"), "out.jpg", "-63:0"),
        (((ramp > 50) * ramp).astype("f4"), "out.png", "0:63"),
        ((ramp * 2.0 ** -24).astype("f4"), "out.jpg", "0:"),
        (ramp.astype("u4"), "out.png", "0:63"),
        (sparse, "out.png", "0:5"),
        (np.where(ramp == 0, 2 ** 32 - 1, ramp).astype("u4"), "out.png", "1:"),
        ((ramp + 2 ** 30).astype("i4"), "out.png", f"{2 ** 30}:{2 ** 30 + 63}"),
        ((ramp * 10).astype("i2"), "out.jpg", "0:630"),
    ]:
        refused("--range " + hint, write("in.tif", tiff((values, {}))), output)
    floats = write("in.tif", tiff(((ramp + 10).astype("f4"), {})))
    refused("--range 10:73", "--contrast", 0.6, floats, "-o", "out.tif")
    assert (samples_of(floats) == ramp + 10).all()


def test_floats_that_are_mostly_in_range_are_accepted():
    light = random.random((20, 20, 3), dtype="f4")
    light[:4] *= 50
    for values, options in [(light, ""), (light * 200, "--exposure -8"), (light * 0, ""), (light * 0 + 0.5, "")]:
        np.save("in.npy", values)
        ok(*options.split(), "in.npy", "-o", "out.png")


def test_range_stretches_stored_values():
    values = random.integers(0, 120, (9, 11))
    wanted = ((values - 20) / 80).clip(0, 1)
    for kind in ["u1", "u2", "f4", "f8", *INTEGERS]:
        write("in.tif", tiff((values.astype(kind), {})))
        assert_close(samples_of("in.tif", "--range", "20:100", "--depth", 8), 255 * wanted, 0.51)
    assert_close(samples_of(write("in.tif", tiff((values.astype("f4"), {}))), "--range", "20:100"), wanted, 1e-6)
    write("in.pgm", b"P5 11 9 1023\n" + values.astype(">u2").tobytes())
    assert_close(samples_of("in.pgm", "--range", "100:20"), 65535 * (1 - wanted), 0.51)
    with_alpha = noise(channels=2)
    got = samples_of(write("in.png", png(with_alpha)), "--range", "-255:255")
    assert_close(got, np.dstack([with_alpha[..., 0] / 2 + 127.5, with_alpha[..., 1]]), 0.51)
    for bad in ("3", "3:3", "a:b", "0:inf"):
        refused("A:B", "--range", bad, "in.png", "out.png", status=2)


def test_imagemagick_reads_signed_tiff_as_it_wrote_it():
    write("in.png", png(noise()))
    subprocess.run("convert in.png -depth 16 -define quantum:format=signed in.tif".split(), check=True)
    ok("--flip", "h", "in.tif", "-o", "out.tif")
    ours, theirs = (subprocess.check_output(f"convert {how} rgb:-".split()) for how in ("out.tif", "in.tif -flop"))
    assert ours == theirs


def test_no_data_is_not_a_value():
    for kind, marker in ("f4", -9999), ("i2", -32768), ("u2", 65535), ("u1", 0):
        heights = np.full((24, 32), 100, kind)
        heights[:, :8] = marker
        write("in.tif", tiff((heights, {42113: str(marker)})))
        for options, gap in ("--resize 50%", 4), ("--blur 2", 8), ("--flip v", 8):
            result = samples_of("in.tif", "--verify", *options.split())
            assert result.dtype == kind and (result[:, :gap] == marker).all(), (kind, options)
            assert_close(result[:, gap:], 100, 0.01)
    heights = np.linspace(200, 300, 24 * 32, dtype="f4").reshape(24, 32)
    heights[5:9] = -9999
    write("in.tif", tiff((heights, {42113: "-9999"})))
    refused("--range 200:300", "in.tif", "out.png")
    ok("--range", "200:300", "--depth", 8, "in.tif", "out.tif")
    assert tags("out.tif")[0]["IFD0:GDALNoData"] == 0
    assert ((samples_of("out.tif") == 0) == (heights == -9999)).all()


def test_moving_pixels_keeps_64_bit_floats():
    for shape in (24, 32), (24, 32, 3):
        times = 1.7e9 + 100 * random.random(shape)
        np.save("in.npy", times)
        ok("in.npy", "in.tif")
        assert np.array_equal(tifffile.imread("in.tif"), times)
        for source in "in.npy", "in.tif":
            ok("--crop", "9x7+3+2", "--flip", "h", source, "-o", "out.npy")
            assert np.array_equal(np.load("out.npy"), times[2:9, 3:12][:, ::-1]), source
        ok("--rotate", 90, "in.tif", "in.tif")
        assert np.array_equal(tifffile.imread("in.tif"), np.rot90(times, -1))
        assert samples_of("in.npy", "--depth", 32).dtype == np.float32
    tifffile.imwrite("planar.tif", np.moveaxis(times, 2, 0), photometric="rgb", planarconfig="separate")
    assert np.array_equal(samples_of("planar.tif"), times)
