"""Animations, judged by Pillow, ImageMagick and the libraries' own tools."""
import os
import re

import numpy as np
from PIL import Image, ImageSequence

from files import assert_close, info, noise, ok, psnr, random, read, refused, run, scene, tiff, tool, write

DELAYS = [40, 120, 70, 500, 30]


def moving_square(alpha=False):
    """It has few colours, so that GIF holds them all."""
    colours = random.integers(0, 256, (40, 4), dtype=np.uint8)
    colours[:, 3] = 255
    if alpha:
        colours[:15] = 0
    ground = np.kron(random.integers(0, 30, (8, 10)), np.ones((4, 4), int))
    frames = np.repeat(ground[None], len(DELAYS), 0)
    for i, frame in enumerate(frames):
        frame[3 + 2 * i:13 + 2 * i, 5 * i:5 * i + 10] = 30 + i
    return colours[frames]


def save_frames(name, frames, **options):
    first, *rest = map(Image.fromarray, frames)
    first.save(name, save_all=True, append_images=rest, **{"duration": DELAYS, "loop": 3, "lossless": True, **options})
    return name


def visible(frames):
    frames = np.array(frames)
    return frames * (frames[..., 3:] > 0)


def frames_of(name):
    """With their delays."""
    frames, delays = [], []
    for frame in ImageSequence.Iterator(Image.open(name)):
        frames.append(np.asarray(frame.convert("RGBA")))
        delays.append(frame.info["duration"])
    return visible(frames), delays


def coalesced(name, shape):
    return visible(np.frombuffer(tool("convert", name, "-coalesce", "-depth", 8, "rgba:-"), np.uint8).reshape(shape))


def test_frames_delays_and_plays_go_from_any_format_to_any():
    for alpha in (False, True):
        frames = moving_square(alpha)
        save_frames("in.png", frames)
        for first in ("gif", "webp", "png"):
            ok("in.png", "-o", "a." + first, *(["--lossless"] if first == "webp" else []))
            for second in ("gif", "webp", "png"):
                name = "b." + second
                assert ok("a." + first, "-o", name, *(["--lossless"] if second == "webp" else [])) == ""
                got = coalesced(name, frames.shape) if second == "gif" else frames_of(name)[0]
                assert_close(got, visible(frames), 0)
                # GIF counts the plays after the first.
                assert frames_of(name)[1] == DELAYS and Image.open(name).info["loop"] == 3 - (second == "gif"), name


def test_avif_keeps_frames_and_delays():
    frames = moving_square(True)
    ok("--lossless", save_frames("in.png", frames, loop=0), "out.avif")
    listing = tool("avifdec", "--info", "out.avif").decode()
    assert [round(1000 * float(seconds)) for seconds in re.findall(r"\[duration ([0-9.]+)", listing)] == DELAYS
    ok("out.avif", "back.png")
    assert_close(frames_of("back.png")[0], visible(frames), 0)
    assert frames_of("back.png")[1] == DELAYS


def test_video_runs_at_the_pace_of_the_shortest_frame():
    save_frames("in.png", moving_square(), duration=[600, 120, 40, 80, 40], loop=0)
    tool("cjxl", "-e", 1, "in.png", "in.jxl")
    for kind in "gif", "webp", "avif":
        ok("in.png", "-o", "in." + kind)
    for kind in "png", "gif", "webp", "avif", "jxl":
        ok("in." + kind, "-o", "out.y4m")
        assert b" F25:1 " in read("out.y4m")[:60] and read("out.y4m").count(b"FRAME\n") == 22, kind
    for name in "zeros.png", "zeros.webp":
        ok(save_frames(name, moving_square(), duration=[0, 0, 0, 0, 2000]), "-o", "out.y4m")
        assert b" F25:1 " in read("out.y4m")[:60] and read("out.y4m").count(b"FRAME\n") == 50, name


def test_a_gifs_partial_frames_are_composed_as_a_browser_does():
    for disposal in ("None", "Background", "Previous"):
        tool("convert", "-dispose", "None", "-size", "30x20", "xc:red", "-dispose", disposal,
             "(", "-size", "8x8", "xc:blue", "-repage", "+3+4", ")",
             "(", "-size", "9x6", "xc:none", "-fill", "lime", "-draw", "rectangle 0,0 4,5", "-repage", "+7+9", ")",
             "(", "-size", "5x5", "xc:yellow", "-repage", "+24+14", ")", "-interlace", "GIF", "in.gif")
        ok("--format", "png", "in.gif", "-o", "out.png")
        assert_close(frames_of("out.png")[0], coalesced("in.gif", (4, 20, 30, 4)), 0)


def test_partial_frames_of_png_and_webp_are_composed():
    frames = moving_square(True)
    for disposal in range(3):
        ok("--lossless", save_frames("in.png", frames, disposal=disposal), "-o", "out.webp")
        assert_close(frames_of("out.webp")[0], frames_of("in.png")[0], 0)
    ok(save_frames("in.webp", frames, minimize_size=True), "-o", "out.png")
    assert_close(frames_of("out.png")[0], visible(frames), 0)


def test_each_frame_gets_what_a_still_would():
    frames = [np.roll(scene(), 5 * i, 1) for i in range(len(DELAYS))]
    look = ["--resize", 40, "--contrast", 0.7, "--pad", "44x44"]
    ok(*look, save_frames("in.png", frames), "-o", "out.png", "-o", "out.webp", "-o", "out.gif")
    for i in range(len(frames)):
        assert ok(*look, "--frame", i + 1, "in.png", "-o", "still.ppm") == ""
        still = np.asarray(Image.open("still.ppm"))
        assert_close(frames_of("out.png")[0][i, ..., :3], still, 0)
        assert min(psnr(frames_of(name)[0][i, ..., :3], still) for name in ("out.webp", "out.gif")) > 25


def test_a_still_output_takes_the_first_frame_and_says_so():
    frames = moving_square()
    for kind in ("gif", "webp", "png"):
        name = save_frames("in." + kind, frames[..., :3])
        assert "5 frames; only the first" in ok(name, "-o", "out.bmp")
        assert_close(Image.open("out.bmp").convert("RGBA"), frames_of(name)[0][0], 0)
        assert info(name)[0]["frames"] == 5
        refused("it has 5 frames, so there is no frame 6", "--frame", 6, name, "-o", "out.bmp")
        refused("would lose", "--frame", 2, name, "-o", name)


def test_frame_also_chooses_a_page():
    pages = [noise(), noise(9, 7), noise(5, 6)]
    write("in.tif", tiff(*((page, {}) for page in pages)))
    for number, page in enumerate(pages, 1):
        assert ok("--frame", number, "in.tif", "-o", "out.png") == ""
        assert_close(Image.open("out.png").convert("RGB"), page, 0)


def test_a_later_page_has_its_own_tags():
    second = noise(9, 7)
    write("in.tif", tiff((noise(), {274: 6, 270: "first page"}), (second, {270: "second page"})))
    ok("--frame", 2, "in.tif", "-o", "out.png")
    assert_close(Image.open("out.png").convert("RGB"), second, 0)
    assert b"second page" in read("out.png") and b"first page" not in read("out.png")


def test_an_animation_that_is_cut_in_a_later_frame_is_an_error():
    save_frames("in.png", [noise() for _ in DELAYS])
    for kind in ("gif", "webp", "png", "avif"):
        ok("in.png", "-o", "whole." + kind)
        whole = read("whole." + kind)
        refused("cut." + kind, write("cut." + kind, whole[:len(whole) * 9 // 10]), "-o", "out.webp")
    assert not os.path.exists("out.webp")


def test_a_still_gif_keeps_its_transparency():
    frame = moving_square(True)[0]
    Image.fromarray(frame).save("in.png")
    ok("in.png", "out.gif")
    assert_close(visible(Image.open("out.gif").convert("RGBA")), visible(frame), 0)
    assert "loop" not in Image.open("out.gif").info


def test_what_an_output_cannot_keep_is_reported():
    assert "more slowly" in ok(save_frames("fast.png", moving_square(), duration=16), "out.gif")
    save_frames("poster.png", moving_square(), default_image=True, duration=40)
    refused("its still picture", "--flip", "h", "poster.png", "-o", "poster.png")


def test_update_decodes_no_file_whose_outputs_are_newer():
    os.mkdir("in")
    save_frames("in/a.gif", moving_square())
    write("in/b.ppm", b"P6 32 24 255 " + noise().tobytes())
    ok("--rotate", 90, "in/b.ppm", "in/c.webp")
    words = "--update", "--json", "--resize", "8,12", "--format", "png", "in", "-o", "out/{stem}-{width}.png"
    ok(*words)
    whole = read("in/c.webp")
    os.utime(write("in/c.webp", whole[:40] + bytes(len(whole) - 40)), (0, 0))
    assert run(*words).stdout.count("skipped") == 6
