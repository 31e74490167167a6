"""Each way in which a file can declare its colours. The matrices are the published ones, in linear light."""
import struct
import subprocess
import time

import numpy as np
from PIL import Image, ImageCms

from files import (as_seen, assert_close, bmp, noise, ok, png, random, read, refused, samples_of, saved,
                   srgb_levels, srgb_light, tag, tags, tiff, write)

ADOBE = [0.64, 0.33, 0.21, 0.71, 0.15, 0.06]
D65 = [0.3127, 0.3290]
FROM_ADOBE = np.array([[1.39836, -0.39836, 0], [0, 1, 0], [0, -0.04293, 1.04293]])
FROM_P3 = np.array([[1.22494, -0.22494, 0], [-0.04206, 1.04206, 0], [-0.01964, -0.07864, 1.09827]])
FROM_2020 = np.array([[1.66049, -0.58764, -0.07285], [-0.12455, 1.13290, -0.00835], [-0.01815, -0.10058, 1.11873]])
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def gamma_chunk(exponent):
    return b"gAMA", struct.pack(">I", round(1e5 / exponent))


def primaries_chunk(points):
    return b"cHRM", struct.pack(">8I", *(round(1e5 * v) for v in D65 + points))


def check_looks(name, light, tolerance=1.6):
    """Converted, and also with the space carried into a format that holds only ICC profiles."""
    wanted = srgb_levels(light)
    assert_close(np.atleast_3d(samples_of(name, "--depth", 8)), wanted, tolerance)
    ok("--lossless", name, "-o", "carried.webp")
    assert np.abs(as_seen("carried.webp") - wanted).mean() < 1


def test_png_chunks():
    stored = noise()
    v = stored / 255
    camera = np.where(v < 0.081, v / 4.5, ((v + 0.099) / 1.099) ** (1 / 0.45))
    for chunks, light in [
        ([gamma_chunk(1)], v),
        ([gamma_chunk(1.8)], v ** 1.8),
        ([gamma_chunk(2.2), primaries_chunk(ADOBE)], v ** 2.2 @ FROM_ADOBE.T),
        ([primaries_chunk(ADOBE)], srgb_light(v) @ FROM_ADOBE.T),
        ([(b"cICP", bytes([12, 13, 0, 1])), gamma_chunk(1)], srgb_light(v) @ FROM_P3.T),
        ([(b"cICP", bytes([9, 1, 0, 1]))], camera @ FROM_2020.T),
        ([(b"cICP", bytes([1, 13, 0, 0]))], srgb_light(((stored - 16.0) / 219).clip(0, 1))),
        ([(b"cICP", bytes([2, 2, 0, 1])), gamma_chunk(1)], v),
    ]:
        check_looks(write("in.png", png(stored, *chunks)), light)


def test_png_that_means_srgb_is_left_alone():
    stored = noise()
    for chunks in [[gamma_chunk(2.2)], [gamma_chunk(2.2), primaries_chunk([0.64, 0.33, 0.3, 0.6, 0.15, 0.06])],
                   [gamma_chunk(1), (b"sRGB", b"\0")], [(b"gAMA", bytes(4)), (b"cHRM", bytes(32))]]:
        assert (samples_of(write("in.png", png(stored, *chunks))) == stored).all()
        ok("in.png", "-o", "out.jpg")
        assert "icc_profile" not in Image.open("out.jpg").info


def test_png_to_png_keeps_its_chunks_and_samples():
    stored = noise()
    ok("--flip", "h", write("in.png", png(stored, gamma_chunk(1), primaries_chunk(ADOBE))), "-o", "out.png")
    result = Image.open("out.png")
    assert result.info["gamma"] == 1 and "icc_profile" not in result.info
    assert (np.asarray(result) == stored[:, ::-1]).all()


def test_grey_and_deep_linear_png():
    grey = noise(channels=1)
    check_looks(write("grey.png", png(grey, gamma_chunk(1))), grey / 255)
    shadows = random.integers(0, 600, (8, 8, 3), dtype=np.uint16)
    check_looks(write("deep.png", png(shadows, gamma_chunk(1))), shadows / 65535)


def test_a_made_profile_is_the_same_each_time():
    write("in.png", png(noise(), gamma_chunk(1.8)))
    ok("in.png", "-o", "a.jpg")
    time.sleep(1.1)
    ok("in.png", "-o", "b.jpg")
    assert read("a.jpg") == read("b.jpg")


def test_exif_adobe_rgb():
    for assignments in (["-ColorSpace#=65535", "-InteropIndex#=R03"], ["-ColorSpace#=2"]):
        tag(write("in.jpg", saved(noise(), "JPEG")), *assignments)
        check_looks("in.jpg", (np.asarray(Image.open("in.jpg")) / 255) ** 2.19921875 @ FROM_ADOBE.T)
        ok("--srgb", "in.jpg", "-o", "out.jpg")
        said = tags("out.jpg")[0]
        assert said["ExifIFD:ColorSpace"] == 1 and "InteropIFD:InteropIndex" not in said


def test_exif_that_the_file_overrules_does_not_come_back():
    stored = noise()
    tag(write("in.png", png(stored, (b"sRGB", b"\0"))), "-EXIF:ColorSpace#=65535", "-InteropIndex#=R03")
    ok("in.png", "-o", "out.tif")
    assert (samples_of("out.tif") == stored).all()


def test_tiff_primaries_and_transfer_function():
    stored = noise()
    table = [round(65535 * (i / 255) ** 1.5) for i in range(256)]
    write("in.tif", tiff((stored, {301: table, 318: D65, 319: ADOBE})))
    check_looks("in.tif", (stored / 255) ** 1.5 @ FROM_ADOBE.T)


def test_bmp_tga_gif_and_radiance():
    stored = noise(4, 4)
    rows = stored[::-1, :, ::-1].tobytes()
    xyz = [round(v * 2 ** 30) for x, y in zip(ADOBE[::2], ADOBE[1::2]) for v in (x, y, max(1 - x - y, 0))]
    write("in.bmp", bmp(4, 4, 24, rows, 108, more=bytes(20) + struct.pack("<12I", *xyz, *[2 << 16] * 3)))
    light = (stored / 255) ** 2 @ FROM_ADOBE.T
    check_looks("in.bmp", light)

    profile = Image.open("carried.webp").info["icc_profile"]
    place = struct.pack("<III", 4, 124 + len(rows), len(profile))
    write("in.bmp", bmp(4, 4, 24, rows + profile, 124, more=bytes(16) + b"DEBM" + bytes(48) + place))
    check_looks("in.bmp", light)

    write("in.icc", profile)
    subprocess.run(["convert", write("in.png", png(stored)), "-profile", "in.icc", "in.gif"], check=True)
    check_looks("in.gif", light)

    plain = struct.pack("<2xB9xHHBB", 2, 4, 4, 24, 0) + rows
    area = struct.pack("<H476xHH13x", 495, 18, 10)
    check_looks(write("in.tga", plain + area + struct.pack("<II", len(plain), 0) + b"TRUEVISION-XFILE.\0"),
                (stored / 255) ** 1.8)

    header = f"#?RADIANCE\nPRIMARIES={' '.join(map(str, ADOBE + D65))}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n"
    check_looks(write("in.hdr", header.encode() + bytes([64, 128, 32, 128])), FROM_ADOBE @ [0.25, 0.5, 0.125])


def test_floats_follow_their_profile():
    stored = noise()
    floats = (stored / 255).astype("f4")
    write("in.tif", tiff((floats, {34675: SRGB})))
    assert (samples_of("in.tif", "--depth", 8) == stored).all()
    assert_close(samples_of("in.tif"), srgb_light(floats), 1e-5)
    ok("--compression", 0, "in.tif", "-o", "out.tif")
    assert floats.tobytes() in read("out.tif") and SRGB in read("out.tif")


def test_grey_with_an_rgb_profile_takes_its_curve():
    ok(write("in.png", png(noise(), gamma_chunk(1.5))), "-o", "in.jpg")
    grey = noise(channels=1)
    write("grey.tif", tiff((grey, {34675: Image.open("in.jpg").info["icc_profile"]})))
    check_looks("grey.tif", (grey / 255) ** 1.5)


def lab_of(light, to_xyz):
    relative = light @ to_xyz.T / to_xyz.sum(1)
    f = np.where(relative > 216 / 24389, np.cbrt(relative), (24389 / 27 * relative + 16) / 116)
    return np.dstack([116 * f[..., 1] - 16, 500 * (f[..., 0] - f[..., 1]), 200 * (f[..., 1] - f[..., 2])])


def test_lab():
    to_d50 = np.array([[0.43607, 0.38515, 0.14307], [0.22249, 0.71687, 0.06061], [0.01392, 0.09708, 0.71410]])
    to_d65 = np.array([[0.41239, 0.35758, 0.18048], [0.21264, 0.71517, 0.07219], [0.01933, 0.11919, 0.95053]])
    stored = noise() // 2 + 64
    light = srgb_light(stored / 255)
    lab = lab_of(light, to_d50)

    def signed(lab, full, unit, kind):
        return (lab * [full / 100, unit, unit]).round().astype(int).astype(kind)

    for samples, own, tolerance in [
        (signed(lab, 255, 1, "u1"), {262: 8}, 4),
        (signed(lab, 65535, 256, "u2"), {262: 8}, 0.7),
        (signed(lab, 65535, 256, "u2"), {262: 8, 284: 2}, 0.7),
        (signed(lab + [0, 128, 128], 65280, 256, "u2"), {262: 9}, 0.7),
        (signed(lab_of(light, to_d65), 65535, 256, "u2"), {262: 8, 318: D65}, 0.7),
        (lab.astype("f4"), {262: 8}, 0.7),
    ]:
        assert_close(samples_of(write("in.tif", tiff((samples, own))), "--depth", 8), stored, tolerance)

    alpha = noise(channels=1)
    write("in.tif", tiff((np.dstack([signed(lab, 255, 1, "u1"), alpha]), {262: 8, 338: 2})))
    assert_close(samples_of("in.tif"), np.dstack([stored, alpha]), 4)
    lightness = tiff((np.array([[0, 128, 255]], "u1"), {262: 8}))
    assert samples_of(write("in.tif", lightness)).tolist() == [[0, 119, 255]]


def test_only_a_band_that_is_called_alpha_is_alpha():
    bands = noise(channels=5)
    for planes in (1, 2):
        for extras, used in [([0, 0], [0, 1, 2]), ([0, 2], [0, 1, 2, 4]), ([2, 0], [0, 1, 2, 3])]:
            said = ok(write("in.tif", tiff((bands, {338: extras, 284: planes}))), "-o", "out.npy")
            assert (np.load("out.npy") == bands[..., used]).all() and "it has 5 bands" in said
    assert (samples_of(write("in.tif", tiff((bands[..., :2], {338: 0})))) == bands[..., 0]).all()
    assert (samples_of(write("in.tif", tiff((bands[..., :4], {})))) == bands[..., :4]).all()


def test_cmyk_keeps_its_alpha():
    ink = noise(channels=5)
    paper = 1 - ink / 255
    wanted = np.dstack([255 * paper[..., :3] * paper[..., 3:4], ink[..., 4]])
    assert_close(samples_of(write("in.tif", tiff((ink, {262: 5, 338: 2})))), wanted, 0.51)


def test_luts_for_video_range():
    stored = noise()
    write("in.png", png(stored))
    v = stored / 255
    lattice = "".join(f"{r} {g} {b}\n" for b in (0, 1) for g in (0, 1) for r in (0, 1))
    for tables in ("LUT_3D_SIZE 2\n" + lattice, "LUT_1D_SIZE 2\nLUT_3D_SIZE 2\n0 0 0\n1 1 1\n" + lattice):
        for keywords, wanted in [("LUT_IN_VIDEO_RANGE\n", (64 + 876 * v) / 1023),
                                 ("LUT_OUT_VIDEO_RANGE\n", ((1023 * v - 64) / 876).clip(0, 1)),
                                 ("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n", v)]:
            write("a.cube", (keywords + tables).encode())
            assert_close(samples_of("in.png", "--lut", "a.cube"), 255 * wanted, 0.51)


def test_hdr_stays_hdr_only_while_its_colours_are_untouched():
    stored = random.integers(0, 65536, (6, 8, 3), dtype=np.uint16)
    write("in.png", png(stored, (b"cICP", bytes([9, 16, 0, 1]))))
    ok("--flip", "v", "in.png", "-o", "flipped.png")
    ok("--resize", "50%", "in.png", "-o", "small.png")
    assert b"cICP" in read("flipped.png") and b"cICP" not in read("small.png")
    assert (samples_of("flipped.png") == samples_of("in.png")[::-1]).all()


def test_the_web_preset():
    stored = noise()
    texts = (b"tEXt", b"Copyright\0Mine"), (b"tEXt", b"Title\0T")
    write("in.png", png(stored, (b"cICP", bytes([12, 13, 0, 1])), *texts))
    ok("--preset", "web", "--lossless", "in.png", "-o", "out.webp")
    assert_close(Image.open("out.webp"), srgb_levels(srgb_light(stored / 255) @ FROM_P3.T), 1.6)
    said = tags("out.webp")[0]
    assert [key for key in said if key.startswith(("IFD0", "XMP", "ICC"))] == ["IFD0:Copyright"]


def test_bands_that_gdal_labels_are_taken_in_that_order():
    items = "".join(f'<Item name="COLORINTERP" sample="{band}" role="colorinterp">{colour}</Item>'
                    for band, colour in enumerate(["Blue", "Green", "Red"]))
    stored = noise()
    for planar in 1, 2:
        own = {262: 1, 284: planar, 338: [0, 0], 42112: f"<GDALMetadata>{items}</GDALMetadata>"}
        write("in.tif", tiff((stored, own)))
        ok("in.tif", "-o", "out.tif")
        assert (samples_of("out.tif") == stored[..., ::-1]).all()


def test_a_band_that_gdal_labels_otherwise_is_not_alpha():
    stored = noise(channels=4)
    for labels, bands in ("Undefined Red Green Blue", [1, 2, 3]), ("Blue Green Red Undefined", [2, 1, 0]):
        items = "".join(f'<Item name="COLORINTERP" sample="{band}" role="colorinterp">{label}</Item>'
                        for band, label in enumerate(labels.split()))
        write("in.tif", tiff((stored, {338: 2, 42112: f"<GDALMetadata>{items}</GDALMetadata>"})))
        ok("in.tif", "-o", "out.png")
        assert np.array_equal(samples_of("out.png"), stored[..., bands])
        refused("bands", "--flip", "h", "in.tif", "-o", "in.tif")


def test_a_sidecar_that_reorders_the_colours_is_refused():
    def label(*colours):
        bands = "".join(f'<PAMRasterBand band="{band}"><ColorInterp>{colour}</ColorInterp></PAMRasterBand>'
                        for band, colour in enumerate(colours, 1))
        write("in.tif.aux.xml", f"<PAMDataset>{bands}</PAMDataset>".encode())

    stored = noise()
    write("in.tif", tiff((stored, {})))
    label("Red", "Green", "Blue")
    ok("in.tif", "-o", "out.png")
    assert (samples_of("out.png") == stored).all()
    label("Blue", "Green", "Red")
    refused("another order", "in.tif", "-o", "other.png")
