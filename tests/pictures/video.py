"""Y4M and planar YUV, beside NumPy and ffmpeg."""
import os
import subprocess

import numpy as np
from PIL import Image
from scipy import ndimage

from files import assert_close, info, ok, psnr, random, read, refused, samples_of, saved, scene, tool, write

# The device's own kernels convert, even if it is software.
CODEC = ["--codec", "cpu" if os.environ.get("GPUC_DEVICE", "cpu") == "cpu" else "gpu"]
WEIGHTS = {601: (0.299, 0.114), 709: (0.2126, 0.0722), 2020: (0.2627, 0.0593)}


def bits_of(kind):
    return int(kind[4:]) if kind[4:].isdigit() else 8


def plane_shapes(kind, height, width):
    chroma = (height + 1) // 2 if kind[:3] == "420" else height, width if kind[:3] == "444" else (width + 1) // 2
    return [(height, width)] + ([] if kind.startswith("mono") else [chroma] * 2)


def random_planes(kind, height=13, width=19, low=0, high=1):
    top = 2 ** bits_of(kind)
    return [random.integers(int(low * top), int(high * top), shape).astype("u1" if top == 256 else "<u2")
            for shape in plane_shapes(kind, height, width)]


def y4m(kind, frames, tags="F30000:1001 Ip A1:1"):
    height, width = frames[0][0].shape
    header = f"YUV4MPEG2 W{width} H{height} {tags} C{kind}\n".encode()
    return header + b"".join(b"FRAME\n" + b"".join(plane.tobytes() for plane in frame) for frame in frames)


def samples_in(name, kind):
    """Of a file with one frame."""
    return np.frombuffer(read(name).split(b"\n", 2)[2], "u1" if bits_of(kind) == 8 else "<u2")


def as_rgb(planes, kind, matrix, is_full):
    height, width = planes[0].shape
    rows, columns = np.mgrid[:height, :width].astype(float)
    if kind[:3] != "444":
        columns = columns / 2 - (0.25 if kind == "420jpeg" else 0)
    if kind[:3] == "420":
        rows = rows / 2 - (0 if kind == "420paldv" else 0.25)
    unit, most = 2 ** (bits_of(kind) - 8), 2 ** bits_of(kind) - 1
    luma = planes[0] / most if is_full else (planes[0] / unit - 16) / 219
    blue, red = (ndimage.map_coordinates(plane - 128.0 * unit, [rows, columns], order=1, mode="nearest")
                 / (most if is_full else 224 * unit) for plane in planes[1:])
    of_red, of_blue = WEIGHTS[matrix]
    red, blue = luma + 2 * (1 - of_red) * red, luma + 2 * (1 - of_blue) * blue
    return np.dstack([red, (luma - of_red * red - of_blue * blue) / (1 - of_red - of_blue), blue]).clip(0, 1)


def test_with_no_operation_every_byte_stays():
    for kind in "420jpeg", "420p10", "422", "444p16", "mono", "mono12":
        stream = y4m(kind, [random_planes(kind) for _ in range(5)], "It A16:15 F25:1 XNOTE=kept")
        done = subprocess.run(["gpuc", "imgproc", "-", "-"], input=stream, stdout=subprocess.PIPE, check=True)
        assert done.stdout == stream, kind
    assert info("--check", write("in.y4m", stream))[0]["frames"] == 5
    large = y4m("444p16", [random_planes("444p16", 601, 599) for _ in range(2)])
    assert subprocess.check_output(["gpuc", "imgproc", "-", "-"], input=large) == large


def test_matrix_range_and_siting_are_obeyed():
    cases = [("420jpeg", 601, False), ("420mpeg2", 709, True), ("420paldv", 2020, False), ("420p10", 709, False),
             ("422p12", 601, True), ("444", 709, False), ("444p16", 2020, True)]
    for kind, matrix, is_full in cases:
        planes = random_planes(kind)
        write("in.y4m", y4m(kind, [planes], "XCOLORRANGE=FULL" if is_full else "Ip"))
        got = samples_of("in.y4m", "--matrix", matrix, *CODEC)
        white = np.iinfo(got.dtype).max
        assert_close(got, white * as_rgb(planes, kind, matrix, is_full), 0.55 if white == 255 else 10)
    for height, matrix in (719, 601), (720, 709):
        planes = random_planes("444", height, 2)
        write("in.y4m", y4m("444", [planes]))
        assert_close(samples_of("in.y4m"), 255 * as_rgb(planes, "444", matrix, False), 0.55)


def test_cosited_chroma_survives_the_round_trip_and_the_cpu_agrees():
    for kind, is_exact in ("422p10", True), ("444p12", True), ("420p10", False), ("420jpeg", False), ("mono", False):
        planes = random_planes(kind, 14, 19, 0.4, 0.6)
        write("in.y4m", y4m(kind, [planes], "It"))
        ok("--flip", "v", "in.y4m", "-o", "got.y4m", *CODEC)
        ok("--flip", "v", "in.y4m", "-o", "host.y4m", "--device", "cpu")
        assert read("got.y4m") == read("host.y4m"), kind
        if is_exact:
            got = samples_in("got.y4m", kind)[14 * 19:].reshape(2, 14, -1)
            assert_close(got[..., 1:-1], np.array(planes[1:])[:, ::-1, 1:-1], 1)


def test_each_field_keeps_its_own_colour():
    luma, chroma = np.full((8, 4), 128, np.uint8), np.tile(np.array([[100], [150]], "u1"), (2, 2))
    got = samples_of(write("in.y4m", y4m("420mpeg2", [[luma, chroma, chroma]], "It")), *CODEC)
    assert (got[::2] == got[0, 0]).all() and (got[1::2] == got[1, 0]).all() and got[1, 0, 0] > got[0, 0, 0] + 50


def test_a_lut_gives_ffmpegs_colours():
    ok("--temperature", 0.7, "--contrast", 0.7, "--saturation", 0.3, "--export-cube", "look.cube")
    write("in.png", saved(ndimage.gaussian_filter(scene(64, 96), (2, 2, 0)), "PNG"))
    exact = "flags=bicubic+accurate_rnd+full_chroma_int"
    for pixel_format, kind in ("yuv420p", "420jpeg"), ("yuv422p10le", "422p10"), ("yuv444p", "444"):
        ffmpeg = "ffmpeg", "-y", "-v", "error", "-i"
        tool(*ffmpeg, "in.png", "-pix_fmt", pixel_format, "-strict", -1, "in.y4m")
        graph = f"scale={exact},format=gbrp16,lut3d=look.cube,scale={exact},format={pixel_format}"
        tool(*ffmpeg, "in.y4m", "-vf", graph, "-strict", -1, "wanted.y4m")
        ok("--lut", "look.cube", "in.y4m", "-o", "got.y4m", *CODEC)
        errors = (samples_in("got.y4m", kind) - samples_in("wanted.y4m", kind).astype(float)) / 2 ** (bits_of(kind) - 8)
        assert np.abs(errors).mean() < 0.6 and np.abs(errors).max() <= 3, (kind, np.abs(errors).mean(), errors.max())


def test_pictures_become_video_that_ffmpeg_reads():
    frames = [ndimage.gaussian_filter(scene(33, 47), (3, 3, 0)) for _ in range(3)]
    write("in.ppm", b"".join(saved(frame, "PPM") for frame in frames))
    for subsampling in 420, 444:
        ok("--subsampling", subsampling, "in.ppm", "-o", "out.y4m", *CODEC)
        rgb = tool("ffmpeg", "-v", "error", "-i", "out.y4m", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
        assert psnr(np.frombuffer(rgb, np.uint8).reshape(3, 33, 47, 3), np.array(frames)) > 35
    first, *rest = map(Image.fromarray, frames)
    first.save("in.gif", save_all=True, append_images=rest, duration=80)
    ok("in.gif", "out.y4m")
    assert b" F25:2 " in read("out.y4m")[:60] and info("--check", "out.y4m")[0]["frames"] == 3
    refused("frames of one kind", write("mixed.ppm", read("in.ppm") + saved(scene(), "PPM")), "-o", "mixed.y4m")


def test_an_animation_keeps_its_pauses():
    first, *rest = (Image.new("L", (8, 8), level) for level in (0, 60, 120, 180))
    first.save("in.png", save_all=True, append_images=rest, duration=[300, 200, 100, 100])
    ok("in.png", "out.y4m")
    assert b" F10:1 " in read("out.y4m")[:60]
    levels = tool("ffmpeg", "-v", "error", "-i", "out.y4m", "-f", "rawvideo", "-pix_fmt", "gray", "-")[::64]
    assert_close(np.frombuffer(levels, np.uint8), [0, 0, 0, 60, 60, 120, 180], 1)
    first.save("long.png", save_all=True, append_images=rest[:1], duration=[1, 60000])
    refused("limit", "long.png", "long.y4m")
    assert "only the first" in ok("out.y4m", "out.apng") and read("out.apng").count(b"IEND") == 1


def test_raw_planes_are_treated_as_y4ms_are():
    frames = [random_planes("420p10") for _ in range(3)]
    write("in.yuv", b"".join(plane.tobytes() for frame in frames for plane in frame))
    ok("--raw", "19x13:yuv420p10le", "--contrast", 0.7, "in.yuv", "-o", "out.yuv", *CODEC)
    ok("--contrast", 0.7, write("in.y4m", y4m("420p10", frames)), "-o", "out.y4m")
    assert read("out.yuv") == read("out.y4m").split(b"\n", 1)[1].replace(b"FRAME\n", b"")


def test_the_header_follows_the_pixels():
    write("in.y4m", y4m("420p10", [random_planes("420p10", 12, 18)], "F24:1 A4:3 XYSCSS=420P10"))
    for options, header in [("--resize 24x12!", "W24 H12 F24:1 A1:1 XYSCSS=420P10 C420p10"),
                            ("--rotate 90 --depth 8", "W12 H18 F24:1 A3:4 C420mpeg2")]:
        ok(*options.split(), "in.y4m", "-o", "out.y4m")
        assert read("out.y4m").startswith(f"YUV4MPEG2 {header}\n".encode())


def test_a_crop_keeps_the_matrix_and_the_order_of_fields():
    write("in.y4m", y4m("444", [random_planes("444", 720, 4, 0.4, 0.6)], "It"))
    assert ok("--crop", "4x10+0+1", "in.y4m", "-o", "out.y4m") == ""
    assert read("out.y4m").startswith(b"YUV4MPEG2 W4 H10 Ib C444 XMATRIX=709\n")
    assert_close(samples_of("out.y4m"), samples_of("in.y4m")[1:11], 2)
    assert "deinterlace" in ok("--resize", "50%", "in.y4m", "-o", "out.y4m")


def test_sides_that_are_worked_out_are_even():
    write("in.y4m", y4m("420", [random_planes("420", 54, 96)]))
    for options, sides in [("--rotate 3", (86, 48)), ("--rotate 3 --background red", (100, 60)),
                           ("--resize 80", (80, 44)), ("--resize 81", (81, 46)), ("--crop 9:16", (30, 54))]:
        ok(*options.split(), "in.y4m", "-o", "out.y4m")
        assert tuple(info("out.y4m")[0][side] for side in ("width", "height")) == sides, options


def test_a_damaged_stream_is_an_error():
    whole = y4m("420", [random_planes("420")] * 2)
    for data, cause in [(whole[:-1], "frame 2"), (whole + b"junk!\n", "FRAME"), (whole[:20], "cut short"),
                        (whole.replace(b"C420", b"C411"), "C411"), (whole.replace(b"W19", b"W"), "after W"),
                        (whole.replace(b"\n", b"\r\n"), "line ends"), (b"YUV4MPEG2 W2 H2\n", "no frames"),
                        (b"YUV4MPEG2 W99999 H99999\n", "limit"), (b"YUV4MPEG2 " + b"X" * 5000, "longer than")]:
        refused(cause, write("bad.y4m", data), "-o", "out.y4m")
    assert not os.path.exists("out.y4m")
