"""HEIC, AVIF and JPEG XL, written and judged by their libraries' own tools."""
import os

import numpy as np
from PIL import Image, ImageCms, ImageOps

from files import (as_seen, assert_close, info, noise, ok, png, psnr, read, refused, rgba_of, saved, scene, tag, tags,
                   tool, write)

ENCODERS = {"heic": lambda source, name: tool("heif-enc", "-q", 90, source, "-o", name),
            "avif": lambda source, name: tool("avifenc", "-s", 9, source, name),
            "jxl": lambda source, name: tool("cjxl", "-e", 3, source, name)}
DECODERS = {"heic": "heif-convert", "avif": "avifdec", "jxl": "djxl"}


def by_tool(name):
    tool(DECODERS[name.split(".")[-1]], name, "tool.png")
    return "tool.png"


def with_alpha(samples):
    return np.dstack([samples, np.linspace(0, 255, samples[..., 0].size).reshape(samples.shape[:2]).astype(np.uint8)])


def test_each_gives_the_pixels_of_its_own_tool():
    deep = scene(64, 80).astype(np.uint16) * 256 + noise(64, 80)
    for samples in (scene(64, 80), with_alpha(scene(64, 80)), scene(64, 80)[..., :1], deep):
        write("in.png", png(samples))
        for kind, encode in ENCODERS.items():
            encode("in.png", "in." + kind)
            ok("in." + kind, "out.png")
            assert_close(rgba_of("out.png"), rgba_of(by_tool("in." + kind)), (0.3 if samples is deep else 1.01) / 255)
            assert info("in." + kind)[0]["depth"] == 8 * samples.itemsize


def test_lossless_results_come_back_exactly():
    twelve_bits = np.round(np.random.default_rng(1).integers(0, 4096, (24, 32, 3)) * (65535 / 4095)).astype(np.uint16)
    for samples in (noise(), noise(channels=4), noise(channels=1), noise(channels=2), twelve_bits):
        write("in.png", png(samples))
        for name in ("out.avif", "out.jxl"):
            ok("--lossless", "in.png", "-o", name)
            assert_close(rgba_of(by_tool(name)), rgba_of("in.png"), 1.01 / 65535)
    ok("--brightness", 0.6, "out.avif", "-o", "graded.avif")
    assert b"Bit Depth      : 12" in tool("avifdec", "--info", "graded.avif")
    write("in.png", png(twelve_bits ^ noise()))
    refused("at most 12 bits", "--lossless", "in.png", "-o", "out.avif")


def test_quality_buys_fidelity_and_threads_change_no_byte():
    samples = scene(300, 400)
    write("in.png", png(samples))
    for name in ("out.avif", "out.jxl"):
        results = []
        for quality in (30, 95):
            ok("--quality", quality, "--effort", 1, "in.png", "-o", name)
            results.append((os.path.getsize(name), psnr(as_seen(by_tool(name)), samples)))
        assert 3 * results[0][0] < results[1][0] and 28 < results[0][1] < results[1][1], results
        files = {(ok("-j", threads, "in.png", "-o", name), read(name)) for threads in (1, 2, 5)}
        assert len(files) == 1, name


def test_a_turn_in_the_container_applies_once():
    samples = noise()
    write("in.png", png(samples))
    for quarters in range(4):
        for axes in ((), (0,), (1,)):
            mirror = [word for axis in axes for word in ("--imir", axis)]
            tool("avifenc", "-l", "-s", 9, "--irot", quarters, *mirror, "in.png", "in.avif")
            tag("in.avif", "-EXIF:Orientation#=6")
            ok("in.avif", "out.png")
            assert_close(ImageOps.exif_transpose(Image.open("out.png")), np.flip(np.rot90(samples, quarters), axes), 0)


def test_an_orientation_that_is_kept_still_holds():
    for code in range(1, 9):
        tag(write("in.png", png(noise())), f"-EXIF:Orientation#={code}")
        ok("in.png", "-o", "upright.png")
        for name in ("out.avif", "out.jxl"):
            ok("--no-auto-orient", "--lossless", "in.png", "-o", name)
            ok(name, "-o", "back.png")
            assert_close(as_seen("back.png"), as_seen("upright.png"), 0)


def test_metadata_and_profiles_follow_the_usual_rules():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tag(write("in.jpg", saved(scene(), "JPEG", icc_profile=profile)), "-Artist=Someone", "-XMP-dc:Title=Hills",
        "-GPSLatitude=48.85", "-GPSLongitude=2.29")
    for name in ("out.avif", "out.jxl"):
        assert "position is left out" in ok("in.jpg", "-o", name)
        said = tags(name)[0]
        assert (said["IFD0:Artist"], said["XMP-dc:Title"]) == ("Someone", "Hills") and "GPS:GPSLatitude" not in said
        ok("--metadata", "all", "in.jpg", "-o", name)
        assert info(name)[0]["has_position"]
    ENCODERS["heic"]("in.jpg", "in.heic")
    assert "position is left out" in ok("in.heic", "-o", "folder/")
    said = tags("folder/in.jpg")[0]
    assert said["IFD0:Artist"] == "Someone" and "GPS:GPSLatitude" not in said
    assert Image.open("folder/in.jpg").info["icc_profile"] == profile


def test_code_points_mean_what_they_do_in_a_png():
    for primaries, transfer in ((12, 13), (9, 16), (9, 18)):
        samples = np.round(scene() / 255 * 1023).astype(np.uint16) * 64
        samples |= samples >> 10
        write("in.png", png(samples, (b"cICP", bytes([primaries, transfer, 0, 1]))))
        tool("avifenc", "-l", "-s", 9, "-d", 10, "--cicp", f"{primaries}/{transfer}/0", "in.png", "in.avif")
        for name in ("in.png", "in.avif"):
            ok("--srgb", "--depth", 8, name, "-o", name + ".ppm")
        assert_close(as_seen("in.avif.ppm"), as_seen("in.png.ppm"), 1)
        assert np.abs(as_seen("in.avif.ppm") - samples // 257).max() > 20


def test_a_cut_file_is_an_error():
    write("in.png", png(with_alpha(scene(64, 80))))
    for kind, encode in ENCODERS.items():
        encode("in.png", "whole." + kind)
        whole = read("whole." + kind)
        for size in (20, len(whole) // 3, len(whole) * 9 // 10, len(whole) - 1):
            refused("cut." + kind, write("cut." + kind, whole[:size]), "-o", "out.png")
    assert not os.path.exists("out.png")


def test_heic_is_not_written():
    refused("read but not written", write("in.png", png(noise())), "out.heic", status=2)


def test_an_edit_in_place_does_not_lower_the_quality_unasked():
    write("in.png", png(scene()))
    for kind in ("avif", "jxl"):
        ENCODERS[kind]("in.png", "in." + kind)
        refused("--quality", "--flip", "h", "in." + kind, "-o", "in." + kind)
        ok("--flip", "h", "--quality", 95, "in." + kind, "-o", "in." + kind)
    assert b"YUV444" in tool("avifdec", "--info", "in.avif")
