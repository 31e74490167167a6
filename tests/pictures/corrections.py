"""Rotation, denoising, curves and the automatic corrections, beside NumPy, SciPy and Pillow."""
import os
import subprocess

import numpy as np
from PIL import Image
from scipy import interpolate, ndimage

from files import (assert_close, noise, ok, png, psnr, random, read, refused, samples_of, saved, scene, srgb_levels,
                   srgb_light, write)

EVERYTHING = ["--rotate=3.5", "--denoise=0.4", "--auto-white", "--auto-levels", "--shadows=0.8", "--highlights=0.3",
              "--curve=0.4:0.5"]


def result(samples, *options):
    return samples_of(write("in.png", png(samples)), *options).astype(float)


def tiles_of_colour():
    """Its colours are spread evenly around grey, and it reaches black and white."""
    colours = random.integers(0, 256, (12, 16, 1)) + random.normal(0, 14, (12, 16, 3))
    return np.kron(colours, np.ones((5, 5, 1))).clip(0, 255).astype(np.uint8)


def test_a_rotation_is_pillows_cropped_to_the_same_shape():
    samples = np.rint(ndimage.gaussian_filter(scene(60, 90).astype(float), (1.5, 1.5, 0))).astype(np.uint8)
    for degrees in 1.5, -20, 100, 225.5:
        got = result(samples, "--rotate", degrees, "--no-linear")
        height, width = got.shape[:2]
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        # It lies inside the source, and would not if it were two pixels larger.
        corner = np.abs([[cos, sin], [sin, cos]]) @ (width, height) / (90, 60)
        assert 0.95 < corner.max() <= 1.001 and abs(max(width, height) / min(width, height) - 1.5) < 0.04
        turn = (cos, sin, 45 - (cos * width + sin * height) / 2, -sin, cos, 30 + (sin * width - cos * height) / 2)
        wanted = Image.fromarray(samples).transform((width, height), Image.AFFINE, turn, Image.BICUBIC)
        assert psnr(got, np.asarray(wanted)) > 44, degrees
        assert_close(result(samples, "--rotate", degrees, "--no-linear", "--flip", "h"), got[:, ::-1], 1)


def test_a_rotation_with_a_background_keeps_all_the_light():
    samples = scene(40, 50)
    got = result(samples, "--rotate", 30, "--background", "transparent")
    assert got.shape == (60, 64, 4) and got[0, 0, 3] == 0 and abs(got[..., 3].sum() / 255 - 40 * 50) < 5
    light = (srgb_light(got[..., :3] / 255) * got[..., 3:] / 255).sum((0, 1))
    assert_close(light / srgb_light(samples / 255).sum((0, 1)), 1, 0.005)
    assert list(result(samples[..., :1], "--rotate", 30, "--background", "red", "--exposure", -1)[0, 0]) == [255, 0, 0]
    assert list(result(noise(channels=4), "--rotate", 30, "--background", "red")[0, 0]) == [255, 0, 0, 255]
    labels = noise(channels=1) // 64 * 50
    assert set(np.unique(result(labels, "--rotate", 17, "--filter", "nearest"))) == {0, 50, 100, 150}


def test_denoise_follows_its_formula_and_removes_noise():
    clean = tiles_of_colour()[:30, :70]
    noisy = (clean + random.normal(0, 10, clean.shape)).round().clip(0, 255).astype(np.uint8)
    padded = np.pad(noisy.astype(float), ((5, 5), (5, 5), (0, 0)), "edge")
    sums, weights = np.zeros((2, *clean.shape)), np.zeros((2, 30, 70, 1))
    for dy, dx in np.ndindex(9, 9):
        other = padded[dy:dy + 32, dx:dx + 72]
        distance = ndimage.uniform_filter(((other - padded[4:-4, 4:-4]) ** 2).mean(2), 3)[1:-1, 1:-1, None] / 200
        weight = np.array([((limit - distance) / (limit - 0.5)).clip(0, 1) ** 4 for limit in (3, 9)])
        sums, weights = sums + weight * other[1:-1, 1:-1], weights + weight
    luma, chroma = sums / weights
    got = result(noisy, "--denoise", 0.4)
    assert_close(got, (chroma + (luma - chroma).mean(2, keepdims=True)).clip(0, 255), 0.51)
    assert psnr(got, clean) > psnr(noisy, clean) + 4
    with_alpha = np.dstack([noisy, noise(30, 70, 1)])
    assert_close(result(with_alpha, "--denoise", 1)[..., 3], with_alpha[..., 3], 0)


def test_a_curve_is_scipys_pchip_and_goes_into_a_cube():
    ramp = np.arange(256, dtype=np.uint8).reshape(4, 64, 1)
    for count in 0, 1, 5:
        x, y = [0, *np.sort(random.choice(np.arange(1, 20), count, False)) / 20, 1], random.random(count + 2).round(3)
        points = ",".join(f"{a}:{b}" for a, b in zip(x, y))
        wanted = 255 * interpolate.PchipInterpolator(x, y)(ramp[..., 0] / 255)
        assert_close(result(ramp, "--curve", points), wanted, 0.51)
    assert ok("--curve", "0.3:0.2", "--export-cube", "curve.cube") == ""
    assert_close(result(ramp, "--lut", "curve.cube"), result(ramp, "--curve", "0:0,0.3:0.2,1:1"), 1)
    for bad, cause in ("0:0,128:140", "from 0 to 1"), ("0.5:0.5,0.4:1", "to the right"), ("", "IN:OUT"):
        refused(cause, "--curve", bad, "in.png", "out.png", status=2)


def test_auto_levels_stretches_a_dull_picture_and_leaves_a_full_or_flat_one():
    good = tiles_of_colour()
    assert_close(result(good, "--auto-levels"), good, 0)
    assert_close(result((60 + good * 0.5).round().astype(np.uint8), "--auto-levels"), good, 2)
    for level in 0, 77, 255:
        assert_close(result(np.full((9, 9, 3), level, np.uint8), "--auto-levels", "--auto-white"), level, 0)


def test_auto_white_removes_a_cast_and_leaves_a_neutral_picture():
    good = (tiles_of_colour() * 0.8).astype(np.uint8)
    assert psnr(result(good, "--auto-white"), good) > 42
    for gains in (1.25, 0.96, 0.65), (0.7, 1.05, 1.35):
        cast = srgb_levels(srgb_light(good / 255) * gains).round().astype(np.uint8)
        assert psnr(result(cast, "--auto-white"), good) > psnr(cast, good) + 10


def test_statistics_are_of_what_is_kept_and_shown():
    dull = (60 + tiles_of_colour() * 0.5).astype(np.uint8)
    framed = np.pad(dull, ((20, 20), (20, 20), (0, 0)))
    wanted = result(dull, "--auto-levels")
    assert_close(result(framed, "--center-crop", "80x60", "--auto-levels"), wanted, 0)
    alpha = np.pad(np.full((60, 80, 1), 255, np.uint8), ((20, 20), (20, 20), (0, 0)))
    assert_close(result(np.dstack([framed, alpha]), "--auto-levels")[20:-20, 20:-20, :3], wanted, 0)


def test_shadows_keep_detail_hue_and_order_with_no_halo():
    texture = random.choice([-4, 4], (96, 128, 1))
    halves = np.where(np.arange(128)[:, None] < 64, (50, 40, 30), (200, 205, 210))[None]
    got = result((halves + texture).astype(np.uint8), "--shadows", 1, "--highlights", 0)
    dark, bright = got[:, :64], got[:, 64:]
    assert dark[..., 1].mean() > 75 and bright[..., 1].mean() < 195
    assert dark[..., 1].std() / dark[..., 1].mean() > 0.75 * 4 / 40
    light = srgb_light(dark.mean((0, 1)) / 255) / srgb_light(halves[0, 0] / 255)
    assert np.ptp(light) < 0.03 * light[1]
    flat = result(np.broadcast_to(halves, got.shape).astype(np.uint8), "--shadows", 1, "--highlights", 0)
    assert max(np.ptp(flat[:, :64, 1]), np.ptp(flat[:, 64:, 1])) <= 3
    ramp = np.tile(np.arange(256, dtype=np.uint8)[None, :, None], (8, 1, 1))
    for shadows, highlights in (1, 0), (0, 1):
        steps = np.diff(result(ramp, "--shadows", shadows, "--highlights", highlights)[4], prepend=0)
        assert steps.min() >= 0 and steps.max() <= 6 and steps.sum() == 255


def levelled(frames):
    done = subprocess.run(["gpuc", "imgproc", "--auto-levels", "--raw", "80x60:rgb24", "-", "-"],
                          input=np.array(frames, np.uint8).tobytes(), stdout=subprocess.PIPE, check=True)
    return np.frombuffer(done.stdout, np.uint8).reshape(-1, 60, 80, 3).astype(float)


def test_levels_do_not_clip_a_fade_or_stretch_a_wide_gamut():
    picture = tiles_of_colour() * 0.9
    assert (levelled([picture * i / 25 for i in range(26)]) == 255).mean((1, 2, 3)).max() < 0.02
    vivid = np.array([[[255, 0, 0], [0, 255, 0], [90, 90, 90]]] * 3) / 255
    to_p3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
    stored = srgb_levels(srgb_light(vivid) @ to_p3.T).round().astype(np.uint8)
    write("p3.png", png(stored, (b"cICP", bytes([12, 13, 0, 1]))))
    assert_close(samples_of("p3.png", "--auto-levels"), samples_of("p3.png"), 2)


def test_a_stream_does_not_flicker_but_follows_a_cut():
    dull = (70 + tiles_of_colour() * 0.4).astype(np.uint8)
    glint = dull.copy()
    glint[:4, :4] = 255
    frames = [dull, glint, dull, glint, dull // 2]
    got = levelled(frames)
    flicker_of_stills = (result(dull, "--auto-levels") - result(glint, "--auto-levels"))[5:].mean()
    assert np.abs(np.diff(got[:4, 5:].mean((1, 2, 3)))).max() < flicker_of_stills / 8
    assert_close(got[4], result(frames[4], "--auto-levels"), 0)


def test_batches_tiles_codecs_and_presets_change_no_byte():
    os.mkdir("in")
    for name, size in ("a", (150, 170)), ("b", (33, 20)):
        write(f"in/{name}.jpg", saved(scene(*size), "JPEG"))
    assert ok(*EVERYTHING, "--verify", "--format", "ppm", "in", "-o", "all/").count("verified") == 2
    ok(*EVERYTHING, "--save-preset", "look.toml")
    ways = [["--max-memory", "1M"], ["--codec", "gpu" if os.environ["GPUC_DEVICE"] != "cpu" else "cpu"]]
    for name, way in zip("aab", [*ways, ways[1]]):
        ok("--preset", "look.toml", *way, f"in/{name}.jpg", "-o", "one.ppm")
        assert read("one.ppm") == read(f"all/{name}.ppm"), way


def test_a_preset_may_give_its_rotation_as_a_string():
    samples = noise()
    assert_close(result(samples, "--preset", write("old.toml", b'rotate = "-90"\n')), np.rot90(samples), 0)
