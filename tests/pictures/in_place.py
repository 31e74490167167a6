"""An output that replaces its input."""
import os
import subprocess

import numpy as np
from PIL import Image

from files import noise, ok, png, read, refused, run, saved, tiff, with_segment, with_xmp, write, xmp


def check_guarded(name, loss, *options):
    """The edit is refused with a message that names the loss, and goes ahead with --force."""
    before = read(name)
    refused(loss, *options, name, name)
    assert read(name) == before
    ok("--force", *options, name, name)
    assert read(name) != before


def test_what_the_reader_leaves_out_is_guarded():
    first, second = Image.fromarray(noise()), Image.fromarray(noise())
    for name, kind in [("a.webp", "WEBP"), ("a.png", "PNG"), ("a.tif", "TIFF"), ("a.jpg", "MPO")]:
        first.save(name, kind, save_all=True, append_images=[second])
        check_guarded(name, "1 of its 2 ", *(["--frame", 1] if kind in ("WEBP", "PNG") else []))
    jpeg = saved(noise(), "JPEG")
    for name, file, loss in [
        ("a.jpg", jpeg + b"\0\0\0\x18ftypmp42", "video"),
        ("a.jpg", jpeg + with_segment(jpeg, 0xe1, b"hdr-gain-map"), "second picture"),
        ("a.jpg", jpeg[:-2] + b"a trailer with no marker before it", "trailer"),
        ("a.jpg", with_segment(jpeg, 0xe1, b"FLIR\0" + bytes(range(256)) * 40), "another program's data"),
        ("a.jpg", with_segment(jpeg, 0xe2, b"ICC_PROFILE\0\1\2 half of one"), "profile"),
        ("a.png", png(noise()) + b"PK\3\4", "trailer"),
        ("a.png", png(noise(), (b"mkBT", bytes(9000))), "another program's data"),
        ("a.webp", saved(noise(), "WEBP") + b"more", "trailer"),
        ("a.tif", saved(noise(), "PPM") * 2, "other frames"),
        ("a.tif", tiff((noise(channels=4), {338: 0})), "1 of its 4 bands"),
        ("a.tif", tiff((noise(channels=4), {262: 5})), "CMYK"),
        ("a.tif", tiff((noise(), {262: 8})), "Lab"),
        ("a.tif", tiff((noise(), {37724: b"Adobe Photoshop Document Data Block"})), "layers"),
    ]:
        check_guarded(write(name, file), loss)


def test_what_the_writer_leaves_out_is_guarded():
    deep = png(noise(channels=4).astype("u2") * 251)
    check_guarded(write("a.png", deep), "16-bit samples", "--depth", 8)
    check_guarded(write("a.png", deep), "its alpha", "--channels", 3)
    check_guarded(write("a.png", deep), "its colour", "--channels", 2)
    check_guarded(write("misnamed.jpg", png(noise())), "JPEG does not hold")
    check_guarded(write("a.webp", saved(noise(), "WEBP", lossless=True)), "WebP does not hold", "--quality", 80)
    check_guarded(write("a.png", png(noise(), (b"cICP", bytes([9, 18, 0, 1])))), "dynamic range", "--tint", 0.6)
    check_guarded(write("a.tif", tiff((noise().astype("u4") * 0x01010101, {}))), "32-bit samples", "--blur", 1)
    np.save("a.npy", noise() / 255)
    check_guarded("a.npy", "64-bit floats", "--blur", 1)
    write("map.pgw", b"1\n0\n0\n-1\n500\n900\n")
    ok("--tint", 0.6, write("map.png", png(noise())), "map.png")
    check_guarded("map.png", "map.pgw", "--crop", "9x9+1+1")


def test_ordinary_edits_pass():
    Image.fromarray(noise()).convert("P").save("palette.png")
    for name in ["palette.png", write("padded.jpg", saved(noise(), "JPEG") + bytes(500)),
                 write("frames.ppm", saved(noise(), "PPM") * 2 + b"\n"), write("a.webp", saved(noise(), "WEBP")),
                 write("pyramid.tif", tiff((noise(), {}), (noise(12, 16), {254: 1}))),
                 write("labels.tif", tiff((noise().astype("u4"), {})))]:
        assert ok("--resize", "50%", name, name) == ""
    assert read("frames.ppm").count(b"P6\n16 12\n") == 2


def test_the_input_is_known_under_any_name():
    os.mkdir("photos")
    before = read(write("photos/a.png", png(noise()) + b"trailer"))
    write("photos/b.png", png(noise()))
    os.symlink("photos/a.png", "link.png")
    refused("--force", "photos/a.png", "-o", "link.png")
    refused("--force", "link.png", "-o", "photos/../photos/a.png")
    with open("link.png") as source:
        result = subprocess.run(["gpuc", "imgproc", "-", "photos/a.png"], stdin=source, capture_output=True)
    assert result.returncode == 1
    assert run("--rotate", 90, "photos", "-o", "photos/").returncode == 1
    assert read("photos/a.png") == before and Image.open("photos/b.png").size == (24, 32)


def test_labels_keep_their_indices():
    labels = Image.fromarray(noise()[..., 0] % 5, "P")
    labels.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0, 0, 128, 0, 9, 9, 9])
    labels.save("a.png", transparency=1)
    ok("--crop", "20x10+2+3", "--flip", "h", "a.png", "a.png")
    result = Image.open("a.png")
    assert result.mode == "P" and result.getpalette() == labels.getpalette() and result.info["transparency"] == 1
    assert (np.asarray(result) == np.asarray(labels)[3:13, 21:1:-1]).all()
    for name in "a.tif", "a.bmp", "a.tga":
        labels.save(name)
        check_guarded(name, "its palette", "--flip", "h")


def test_an_embedded_depth_map_is_guarded():
    packet = xmp("<d:Mime>image/png</d:Mime><d:Data>AAAA</d:Data>", d="http://ns.google.com/photos/1.0/depthmap/")
    write("a.jpg", with_xmp(saved(noise(), "JPEG"), packet))
    ok("a.jpg", "new.jpg")
    assert b"image/png" not in read("new.jpg")
    ok("--resize", "50%", "a.jpg", "a.jpg")
    assert b"AAAA" in read("a.jpg")
    check_guarded("a.jpg", "depth map", "--crop", "8x8")
