"""Gravity, padding and overlays, beside NumPy."""
import numpy as np
from PIL import Image

from files import as_seen, assert_close, noise, ok, png, refused, samples_of, scene, srgb_levels, srgb_light, write

SHARES = {"northwest": (0, 0), "north": (0.5, 0), "northeast": (1, 0), "west": (0, 0.5), "center": (0.5, 0.5),
          "east": (1, 0.5), "southwest": (0, 1), "south": (0.5, 1), "southeast": (1, 1)}


def over(under, logo, left, top, opacity=1.0):
    """Porter and Duff's, in linear light. Both have alpha, and the logo may hang over any edge."""
    margin = max(logo.shape)
    layer = np.zeros((under.shape[0] + 2 * margin, under.shape[1] + 2 * margin, 4))
    layer[margin + top:margin + top + logo.shape[0], margin + left:margin + left + logo.shape[1]] = logo
    layer = layer[margin:-margin, margin:-margin] / 255
    front = layer[..., 3:] * opacity
    back = under[..., 3:] / 255 * (1 - front)
    light = (srgb_light(layer[..., :3]) * front + srgb_light(under[..., :3] / 255) * back) / (front + back)
    return np.dstack([srgb_levels(light), 255 * (front + back)])


def opaque(samples):
    return np.dstack([samples, np.full(samples.shape[:2], 255, np.uint8)])


def test_gravity_holds_crops_and_pads_to_a_side():
    samples = noise(20, 40)
    write("in.png", png(samples))
    for gravity, (across, down) in SHARES.items():
        left, top = int(20 * across), int(10 * down)
        assert_close(samples_of("in.png", "--gravity", gravity, "--crop", "1:1"), samples[:, left:left + 20], 0)
        assert_close(samples_of("in.png", "--gravity", gravity, "--resize", "40x10^"), samples[top:top + 10], 0)
        wanted = np.full((30, 60, 3), (255, 136, 0))
        wanted[top:top + 20, left:left + 40] = samples
        assert_close(samples_of("in.png", "--gravity", gravity, "--pad", "60x30", "--background", "#f80"), wanted, 0)


def test_a_pad_can_be_transparent_and_never_crops():
    samples = noise(20, 40)
    write("in.png", png(samples))
    padded = samples_of("in.png", "--pad", "44x22", "--background", "transparent")
    assert_close(padded[1:-1, 2:-2], opaque(samples), 0)
    assert padded[..., 3].sum() == 255 * 20 * 40
    assert "does not crop" in ok("--pad", "30x30", "in.png", "-o", "out.png")
    assert Image.open("out.png").size == (40, 30)
    refused("with alpha", "--pad", "50x50", "--background", "transparent", "in.png", "out.jpg", status=2)


def test_an_overlay_is_blended_in_linear_light():
    under, logo = noise(40, 60, 4) | 1, noise(10, 16, 4)
    write("in.png", png(under))
    write("logo.png", png(logo))
    for place, left, top in [("southeast+3+5", 41, 25), ("north", 22, 0), ("+7+2", 7, 2), ("center-4+1", 18, 16),
                             ("northwest-5-3", -5, -3), ("southeast-6-6", 50, 36)]:
        got = samples_of("in.png", "--overlay", "logo.png", "--overlay-at", place, "--overlay-opacity", 0.8)
        assert_close(got, over(under, logo, left, top, 0.8), 0.6)


def test_an_overlays_size_is_a_share_of_the_width():
    write("in.png", png(np.zeros((100, 200, 1), np.uint8)))
    write("logo.png", png(np.full((30, 60, 3), (250, 10, 90), np.uint8)))
    wanted = np.zeros((100, 200, 3))
    wanted[-15:, -30:] = (250, 10, 90)
    assert_close(samples_of("in.png", "--overlay", "logo.png", "--overlay-size", "15%"), wanted, 0)


def test_an_overlay_keeps_its_colours_in_another_space():
    write("in.png", png(scene(), (b"cICP", bytes([12, 13, 0, 1]))))
    write("logo.png", png(np.full((16, 16, 3), (220, 60, 60), np.uint8)))
    ok("--overlay", "logo.png", "--pad", "70x60", "--background", "60,200,60", "in.png", "out.tif")
    assert "icc_profile" in Image.open("out.tif").info
    assert_close(as_seen("out.tif")[-1, -1], (220, 60, 60), 2)
    assert_close(as_seen("out.tif")[0, 0], (60, 200, 60), 2)


def test_tiles_and_batches_change_nothing():
    write("logo.png", png(noise(90, 300, 4)))
    look = ["--resize", "380x380", "--sharpen", 0.5, "--pad", "400x400", "--overlay", "logo.png",
            "--overlay-at", "center"]
    names = [write(f"{i}.png", png(scene(300 + 70 * i, 450))) for i in range(3)]
    ok(*look, *names, "-o", "batch/{stem}.npy")
    for name in names:
        alone = samples_of(name, *look, "--max-memory", "1M", "--verify")
        assert_close(np.load(f"batch/{name[0]}.npy"), alone, 0)


def test_mistakes_are_named():
    write("in.png", png(noise()))
    refused("goes with --overlay", "--overlay-at", "north", "in.png", "out.png", status=2)
    refused("southeast+20+20", "--overlay", "in.png", "--overlay-at", "south+4", "in.png", "out.png", status=2)
    refused("16:9", "--crop", "0:1", "in.png", "out.png", status=2)
    refused("logo.png", "--overlay", "logo.png", "in.png", "out.png")
