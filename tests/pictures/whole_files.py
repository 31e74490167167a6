"""Odd but whole files give their pixels, damaged ones fail, and what is left unread is reported."""
import io
import os
import struct
import subprocess

import numpy as np
from PIL import Image

from files import assert_close, bmp, noise, ok, png, random, read, refused, run, samples_of, saved, scene, tiff, write


def jpeg_kinds():
    picture = scene()
    write("scene.png", png(picture))
    subprocess.run(["convert", "scene.png", "-sampling-factor", "4x1", "411.jpg"], check=True)
    return {"plain": saved(picture, "JPEG"), "optimised": saved(picture, "JPEG", optimize=True, subsampling=0),
            "grey": saved(picture[..., 0], "JPEG"), "progressive": saved(picture, "JPEG", progressive=True),
            "411": read("411.jpg")}


def statuses(files):
    """From one batch: the samples of each file that was read."""
    subprocess.run(["rm", "-rf", "in", "out"], check=True)
    os.mkdir("in")
    for name, data in files.items():
        write(f"in/{name}.jpg", data)
    run("in", "-o", "out/{stem}.npy")
    return {name: np.load(f"out/{name}.npy") for name in files if os.path.exists(f"out/{name}.npy")}


def test_a_jpeg_with_all_its_blocks_is_whole():
    video = b"\0\0\1\x0a\0\0\0\x18ftypmp42" + random.bytes(3000)
    junk = bytes(random.integers(1, 255, 200, dtype=np.uint8))
    endings = [b"", b"\xff", video, bytes(100), b"\xff" * 9 + b"\xd9", b"\xff\xd0\xff\xd9", bytes(50) + b"\xff\xd9",
               b"stray bytes, twenty or more\xff\xd9", junk + b"\xff\xd9", junk, b"\xff\xfe\0\4hi\xff\xd9",
               b"\xff\xd8\xff"]
    for kind, whole in jpeg_kinds().items():
        got = statuses({i: whole[:-2] + ending for i, ending in enumerate(endings)})
        assert len(got) == len(endings), (kind, list(got))
        for samples in got.values():
            assert (samples == np.asarray(Image.open(io.BytesIO(whole)))).all(), kind


def test_a_cut_jpeg_fails_whatever_follows():
    for kind, whole in jpeg_kinds().items():
        scans = [at for at in range(len(whole)) if whole[at:at + 2] == b"\xff\xda"]
        places = [*range(scans[0] + 20, len(whole) - 40, 61), *scans[1:]]
        cut = {f"bare-{at}": whole[:at] for at in [*places, len(whole) - 3]}
        cut |= {f"zeros-{at}": whole[:at] + bytes(30000) for at in places}
        if kind != "progressive":
            cut |= {f"ended-{at}": whole[:at] + b"\xff\xd9" for at in places}
            cut |= {f"trailer-{at}": whole[:at] + random.bytes(30000) for at in places}
        assert not statuses(cut), (kind, list(statuses(cut)))


def test_a_jpeg_that_gained_blocks_in_its_middle_fails():
    whole = saved(scene(96, 128)[..., 0], "JPEG")
    places = [at for at in range(700, len(whole) - 400, 97) if 0xff not in (whole[at - 1], whole[at + 199])]
    assert not statuses({at: whole[:at + 200] + whole[at:] for at in places})


def test_every_bmp_header_and_mask():
    layouts = [(16, 0xf800, 0x7e0, 0x1f, 0), (16, 0xf00, 0xf0, 0xf, 0xf000), (16, 0x7c00, 0x3e0, 0x1f, 0x8000),
               (32, 0xff0000, 0xff00, 0xff, 0), (32, 0xff000000, 0xff0000, 0xff00, 0xff),
               (32, 0x3ff00000, 0xffc00, 0x3ff, 0xc0000000)]
    for bits, *masks in layouts:
        packed = random.integers(0, 2 ** bits, (3, 4)).astype(f"u{bits // 8}")
        wanted = np.dstack([(packed & mask) / mask for mask in masks if mask])
        fields = struct.pack("<4I", *masks)
        files = [bmp(4, -3, bits, packed.tobytes(), size, 3, more=fields + b"BGRs") for size in (56, 108, 124)]
        files.append(bmp(4, 3, bits, packed[::-1].tobytes(), 40, 6, table=fields))
        if not masks[3]:
            files.append(bmp(4, -3, bits, packed.tobytes(), 40, 3, table=fields[:12]))
            files.append(bmp(4, -3, bits, packed.tobytes(), 52, 3, more=fields))
        for file in files:
            got = samples_of(write("in.bmp", file))
            assert_close(got, wanted * np.iinfo(got.dtype).max, 0.5)


def test_the_other_kinds_of_bmp():
    palette = bytes([3, 2, 1, 0, 6, 5, 4, 0, 9, 8, 7, 0, 12, 11, 10, 0])
    a, b, c, d = [1, 2, 3], [4, 5, 6], [7, 8, 9], [10, 11, 12]
    for file, wanted in [
        (bmp(4, 1, 2, bytes([0b00011011, 0, 0, 0]), table=palette), [a, b, c, d]),
        (bmp(2, 1, 8, bytes([3, 1]), 16, table=palette), [d, b]),
        (bmp(2, 1, 8, bytes([3, 1, 0, 0]), 64, table=palette), [d, b]),
        (bmp(3, 1, 4, bytes([3, 0x12, 0, 1]), compression=2, table=palette), [b, c, b]),
        (bmp(2, 1, 24, bytes([2, 3, 2, 1, 0, 1]), 64, compression=4), [a, a]),
        (bmp(1, 1, 32, bytes([3, 2, 1, 0])), [a]),
        (bmp(2, 1, 0, png(np.array([[c, a]], "u1")), compression=5), [c, a]),
        (bmp(1, 1, 64, struct.pack("<4h", 2048, 4096, 8192, 8192)), [[1, 0.5, 0.25, 1]]),
    ]:
        assert samples_of(write("in.bmp", file)).tolist() == [wanted]


def test_a_png_inside_a_bmp_has_its_checksums_verified():
    file = bytearray(png(noise()))
    file[29] ^= 1  # In the header's checksum.
    refused("fails its checksum", write("in.bmp", bmp(2, 1, 0, bytes(file), compression=5)), "-o", "out.png")


def test_tga_alpha_means_what_the_file_says():
    def tga(pixel, descriptor, meaning=None):
        file = struct.pack("<2xB9xHHBB", 2, 1, 1, 32, descriptor) + bytes(pixel)
        footer = struct.pack("<II", len(file), 0) + b"TRUEVISION-XFILE.\0"
        return write("in.tga", file if meaning is None else file + struct.pack("<H492xB", 495, meaning) + footer)

    assert samples_of(tga([3, 2, 1, 0], 0)).tolist() == [[[1, 2, 3]]]
    assert samples_of(tga([3, 2, 1, 0], 8)).tolist() == [[[1, 2, 3, 0]]]
    assert samples_of(tga([3, 2, 1, 9], 8, 1)).tolist() == [[[1, 2, 3]]]
    assert samples_of(tga([30, 20, 10, 51], 8, 4)).tolist() == [[[50, 100, 150, 51]]]


def test_pfm():
    light = random.random((5, 7, 3), dtype="f4")
    assert (samples_of(write("a.pfm", b"PF\n7 5\n-1.0\n" + light[::-1].tobytes())) == light).all()
    write("b.pfm", b"Pf\n7 5\n1\n" + light[::-1, :, 0].astype(">f4").tobytes())
    assert (samples_of("b.pfm") == light[..., 0]).all()
    ok("a.pfm", "-o", "c.pfm")
    assert read("c.pfm") == read("a.pfm")
    refused("cut short", write("d.pfm", read("a.pfm")[:-1]), "out.png")


def test_gif():
    colours = noise(1, 256)[0]
    indices = noise(37, 50, 1)[..., 0]
    frame = Image.fromarray(indices, "P")
    frame.putpalette(colours.tobytes())
    frame.save("in.gif", interlace=True, transparency=5, optimize=False)
    whole = read("in.gif")
    wanted = np.dstack([colours[indices], np.full_like(indices, 255)]) * (indices != 5)[..., None]
    for file in (whole, whole[:-1], whole[:6] + bytes(4) + whole[10:]):
        assert (samples_of(write("in.gif", file)) == wanted).all()

    descriptor = whole.index(b",\0\0\0\0" + struct.pack("<HH", 50, 37))
    moved = whole[:6] + struct.pack("<HH", 60, 50) + whole[10:descriptor + 1] + b"\3\0\4\0" + whole[descriptor + 5:]
    assert (samples_of(write("in.gif", moved)) == np.pad(wanted, [(4, 9), (3, 7), (0, 0)])).all()
    refused("cut short", write("in.gif", whole[:-30]), "out.png")


def test_corrupt_tiff_data_is_an_error():
    def damaged(picture, compression, patch):
        picture.save("in.tif", compression=compression)
        ok("in.tif", "-o", "out.png")
        own = Image.open("in.tif").tag_v2
        middle = own[273][0] + own[279][0] // 2
        whole = read("in.tif")
        return write("in.tif", whole[:middle] + patch + whole[middle + len(patch):])

    refused("damaged", damaged(Image.fromarray(noise(64, 64)), "jpeg", b"\xff\xd9"), "out.png")
    refused("damaged", damaged(Image.fromarray(noise(64, 64)).convert("YCbCr"), "jpeg", b"\xff\xd9"), "out.png")
    refused("damaged", damaged(Image.fromarray(noise(64, 64, 1)[..., 0] > 127), "group4", bytes(8)), "out.png")


def test_a_thumbnail_is_never_the_picture():
    small, large = noise(3, 4), noise()
    for file in (tiff((small, {254: 1}), (large, {})), tiff((small, {254: 1}), sub_image=(large, {}))):
        assert ok(write("in.tif", file), "-o", "out.npy") == ""
        assert (np.load("out.npy") == large).all()


def test_camera_raw_is_refused_by_name():
    small, mosaic = noise(3, 4), noise(channels=1).astype("u2")
    for name, file in [("a.tif", tiff((small, {254: 1}), sub_image=(mosaic, {262: 32803}))),
                       ("a.tif", tiff((small, {254: 1, 50706: [1, 4, 0, 0]}))),
                       ("a.tif", tiff((noise().astype("u2"), {262: 34892}))),
                       ("a.IIQ", tiff((small, {}))),
                       ("a", b"II*\0\x10\0\0\0CR\2\0" + bytes(40)),
                       ("a", b"FUJIFILMCCD-RAW " + bytes(40)),
                       ("a", b"\0\0\0\x18ftypcrx " + bytes(40))]:
        refused("camera raw", write(name, file), "out.jpg")


def test_what_is_left_unread_is_reported():
    first, second = Image.fromarray(noise()), Image.fromarray(noise())
    first.save("pair.jpg", "MPO", save_all=True, append_images=[second])
    first.save("moving.png", save_all=True, append_images=[second, first])
    for name, words in [("pair.jpg", "2 frames"), ("moving.png", "3 frames"),
                        (write("stack.tif", tiff((noise(), {270: "ImageJ=1.54\nimages=9\n"}))), "9 slices"),
                        (write("volume.tif", tiff((noise(), {32997: 4}))), "4 slices"),
                        (write("masked.tif", tiff((noise(), {}), (noise(9, 9, 1), {254: 4}))), "mask"),
                        (write("motion.jpg", saved(noise(), "JPEG") + b"\0\0\0\x18ftypmp42"), "video")]:
        assert words in ok(name, "-o", "out.ppm"), name


def test_a_tiff_mask_applies_only_to_its_own_page():
    def masked(colours):
        return np.dstack([np.where(alpha, colours, 0), alpha])

    first, second = noise(), noise()
    alpha = np.where(noise(channels=1) > 127, 255, 0).astype(np.uint8)
    mask = (alpha, {254: 4, 262: 4})
    write("later.tif", tiff((first, {}), (second, {}), mask))
    assert np.array_equal(samples_of("later.tif"), first)
    assert np.array_equal(samples_of("later.tif", "--frame", "2"), masked(second))
    for file in tiff((first, {}), mask, (second, {})), tiff((first, {}), (second, {}), sub_image=mask):
        write("first.tif", file)
        assert np.array_equal(samples_of("first.tif"), masked(first))
        assert np.array_equal(samples_of("first.tif", "--frame", "2"), second)


def test_a_hole_in_a_deflate_stream_is_noticed():
    file = saved(scene(96, 128), "TIFF", compression="tiff_adobe_deflate")
    assert (samples_of(write("in.tif", file)) == Image.open("in.tif")).all()
    for start in range(2000, len(file) - 3000, 2500):
        write("in.tif", file[:start] + bytes(512) + file[start + 512:])
        refused("damaged", "in.tif", "out.png")
