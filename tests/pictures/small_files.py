"""Palettes and JPEG's optimisations, beside ImageMagick, pngquant and libjpeg."""
import os

import numpy as np
from PIL import Image, ImageDraw

from files import assert_close, noise, ok, png, psnr, random, read, refused, saved, scene, tool, write


def rgba(name):
    return np.asarray(Image.open(name).convert("RGBA"))


def diagram(shades):
    picture = Image.new("RGB", (900, 600), "white")
    pen = ImageDraw.Draw(picture)
    for _ in range(40):
        x, y = random.integers(0, 800), random.integers(0, 560)
        pen.rectangle((x, y, x + 120, y + 40), tuple(random.integers(100, 256, 3)), "black")
        pen.text((x + 6, y + 14), f"box at {x}, {y}", "black")
    return np.asarray(picture.resize((800, 533), Image.BILINEAR) if shades else picture)


def test_a_png_gets_a_palette_if_its_colours_fit():
    for count in (2, 4, 16, 17, 256, 257):
        for channels in (3, 4):
            colours = np.unique(noise(1, 300, channels)[0], axis=0)[:count]
            samples = colours[random.permutation(61 * 70).reshape(61, 70) % count]
            ok(write("in.png", png(samples)), "-o", "out.png")
            assert (Image.open("out.png").mode == "P") == (count <= 256), count
            assert_close(rgba("out.png")[..., :channels], samples, 0)


def test_a_colour_in_one_pixel_of_a_large_picture_is_not_missed():
    for count in (3, 300):
        samples = np.zeros((700, 900, 3), np.uint8)
        samples[random.integers(0, 700, count), random.integers(0, 900, count)] = noise(1, count)[0]
        ok(write("in.png", png(samples)), "-o", "out.png")
        assert (Image.open("out.png").mode == "P") == (count == 3)
        assert_close(rgba("out.png")[..., :3], samples, 0)


def test_asking_for_channels_keeps_them():
    ok("--channels", 3, write("in.png", png(diagram(False))), "-o", "out.png")
    assert Image.open("out.png").mode == "RGB"


def test_diagrams_are_about_as_small_as_imagemagicks():
    for shades in (False, True):
        ok(write("in.ppm", saved(diagram(shades), "PPM")), "-o", "out.png")
        tool("convert", "in.ppm", "peer.png")
        assert os.path.getsize("out.png") < 1.3 * os.path.getsize("peer.png"), shades


def test_a_chosen_palette_is_about_as_good_as_pngquants():
    samples = scene(200, 300)
    write("in.png", png(samples))
    for count in (16, 256):
        for ours, theirs in ((["-q"], ["--floyd"]), (["--no-dither"], ["--nofs"])):
            ok("--colors", count, *ours, "in.png", "-o", "out.png", "-o", "out.gif")
            tool("pngquant", "--force", *theirs, "--output", "peer.png", count, "in.png")
            for name in ("out.png", "out.gif"):
                assert len(Image.open(name).getcolors()) <= count
                assert psnr(rgba(name)[..., :3], samples) > psnr(rgba("peer.png")[..., :3], samples) - 1, (count, ours)


def test_a_palette_keeps_what_is_clear_and_what_is_solid():
    alpha = np.clip(np.arange(300) * 3 - 300, 0, 255).astype(np.uint8) * np.ones((200, 1), np.uint8)
    ok("--colors", 64, write("in.png", png(np.dstack([scene(200, 300), alpha]))), "-o", "out.png")
    got = rgba("out.png")[..., 3]
    assert (got[alpha == 0] == 0).all() and (got[alpha == 255] == 255).all() and psnr(got, alpha) > 25


def test_optimised_and_progressive_jpegs_are_libjpegs():
    for samples in (scene(150, 210), noise(33, 47), scene()[..., 0], np.zeros((9, 9, 3), np.uint8)):
        write("in.png", saved(samples, "PNG"))
        for option in ("optimize", "progressive"):
            ok("--" + option, "--quality", 85, "--subsampling", 420, "in.png", "-o", "out.jpg")
            wanted = saved(samples, "JPEG", quality=85, **{option: True})
            tables = wanted.index(b"\xff\xc4")
            assert read("out.jpg").endswith(wanted[tables:]), (option, samples.shape)


def test_an_option_for_another_format_is_refused():
    write("in.png", png(noise()))
    for words in (["--optimize"], ["--progressive"], ["--effort", "3"], ["--no-dither"]):
        refused(f"{words[0]} is for", *words, "in.png", "out.png", status=2)
    refused("--colors is for", "--colors", 8, "in.png", "out.jpg", status=2)
