"""compare, beside scikit-image."""
import json
import os

import numpy as np
from PIL import Image, ImageCms
from skimage import metrics

from files import noise, ok, png, random, read, saved, scene, tag, tiff, write
from program import run_gpuc


def run_compare(*words, status=0, **more):
    outcome = run_gpuc("compare", *words, text=False, **more)
    assert outcome.returncode == status, (words, outcome.returncode, outcome.stderr)
    return outcome


def compare(*words, **more):
    return [json.loads(line) for line in run_compare("--json", *words, **more).stdout.splitlines()]


def check_like_skimage(line, a, b):
    white = 1 if a.dtype.kind == "f" else np.iinfo(a.dtype).max
    ssim = metrics.structural_similarity(a.astype(float), b.astype(float), data_range=white, channel_axis=2,
                                         gaussian_weights=True, use_sample_covariance=False)
    assert abs(line["psnr"] - metrics.peak_signal_noise_ratio(a, b, data_range=white)) < 1e-3
    assert abs(line["ssim"] - ssim) < 1e-4 and abs(line["max_error"] - np.abs(a.astype(float) - b).max()) < 1e-6


def test_every_layout_gives_scikit_images_figures():
    for shape, dtype in ((11, 11, 1), "u1"), ((37, 131, 3), "u1"), ((48, 33, 4), "u2"), ((17, 32, 2), "u1"):
        white = np.iinfo(dtype).max
        a = np.dstack([scene(*shape[:2])] * 2)[..., :shape[2]] / 255
        a, b = ((each.clip(0, 1) * white).astype(dtype) for each in (a, a + random.normal(0, 0.03, shape)))
        check_like_skimage(compare(write("a.png", png(a)), write("b.png", png(b)))[0], a, b)
    a, b = random.random((2, 20, 30, 3), np.float32)
    np.save("a.npy", a)
    np.save("b.npy", b)
    check_like_skimage(compare("a.npy", "b.npy")[0], a, b)
    assert compare("a.png", "-", input=read("a.png")) == [
        {"a": "a.png", "b": "-", "status": "ok", "psnr": None, "ssim": 1, "max_error": 0}]


def test_floats_far_from_0_keep_their_ssim():
    a, b = 3000 + 0.3 * random.standard_normal((2, 40, 300, 1), np.float32)
    b = (a + b) / 2
    np.save("a.npy", a)
    np.save("b.npy", b)
    check_like_skimage(compare("a.npy", "b.npy")[0], a, b)
    np.save("a.npy", np.full((12, 12), 1.7e9, np.float32))
    np.save("b.npy", np.full((12, 12), 3.4e9, np.float32))
    assert abs(compare("a.npy", "b.npy")[0]["ssim"] - 0.8) < 1e-6


def test_samples_that_would_not_all_be_compared_are_refused():
    np.save("doubles.npy", random.random((12, 12)))
    ok("doubles.npy", "doubles.tif")
    write("bands.tif", tiff((noise(channels=4), {338: 0})))
    for name, cause in ("doubles.npy", b"64-bit"), ("doubles.tif", b"64-bit"), ("bands.tif", b"more bands"):
        assert cause in run_compare(name, name, status=1).stderr


def test_samples_that_mean_different_things_are_refused():
    levels = np.full((12, 12), 500)
    write("floats.tif", tiff((levels.astype("f4"), {42113: "-9999"})))
    write("other.tif", tiff((levels.astype("f4"), {42113: "-1"})))
    write("words.tif", tiff((levels.astype("u2"), {})))
    assert b"only one holds floats" in run_compare("floats.tif", "words.tif", status=1).stderr
    assert b"different no-data" in run_compare("floats.tif", "other.tif", status=1).stderr
    assert b"identical" in run_compare("floats.tif", "floats.tif").stdout


def test_georeferencing_brings_a_notice_only_if_it_differs():
    pixel_scale, tie_point = 33550, 33922
    write("map.tif", tiff((noise(), {pixel_scale: [1.0, 1.0, 0.0], tie_point: [0.0] * 6})))
    assert "georeferencing is left out" in ok("map.tif", "map.png")
    assert run_compare("map.tif", "map.png").stderr == b""
    write("moved.tif", tiff((noise(), {pixel_scale: [1.0, 1.0, 0.0], tie_point: [0.0] * 3 + [9.0] * 3})))
    assert b"different GeoTIFF tags" in run_compare("map.tif", "moved.tif").stderr


def test_folders_pair_by_name_and_a_limit_gives_exit_1():
    for folder in "a/sub", "b/sub":
        os.makedirs(folder)
    originals = {name: scene(40 + 9 * i, 70) for i, name in enumerate(["good", "poor", "sub/deep"])}
    for name, samples in originals.items():
        write(f"a/{name}.png", png(samples))
        write(f"b/{name}.jpg", saved(samples, "JPEG", quality=5 if name == "poor" else 98))
    for line, (name, samples) in zip(compare("-r", "a", "b"), originals.items(), strict=True):
        check_like_skimage(line, samples, np.asarray(Image.open(f"b/{name}.jpg")))
    for limit in ["--min-ssim", 0.9], ["--min-psnr", 28]:
        assert [line["status"] for line in compare("a", "b", *limit, status=1)] == ["ok", "below"]
    write("a/lone.png", png(noise()))
    write("b/good.jpg", read("b/good.jpg")[:-300])
    assert [line["status"] for line in compare("a", "b", status=1)] == ["error", "error", "ok"]


def test_pictures_are_compared_as_they_are_seen():
    samples = scene()
    write("a.png", png(samples))
    tag(write("turned.png", png(np.rot90(samples))), "-Orientation#=6")
    write("deep.png", png(samples.astype(np.uint16) * 257))
    write("opaque.png", png(np.dstack([samples, np.full(samples.shape[:2], 255, np.uint8)])))
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    write("tagged.png", saved(samples, "PNG", icc_profile=srgb.tobytes()))
    for name in "turned.png", "deep.png", "opaque.png", "tagged.png":
        assert compare("a.png", name)[0]["max_error"] == 0, name
    write("linear.png", png(samples, (b"gAMA", (100000).to_bytes(4, "big"))))
    assert compare("a.png", "linear.png")[0]["max_error"] > 50
    ok("--srgb", "linear.png", "converted.png")
    assert compare("converted.png", "linear.png")[0]["max_error"] <= 1


def test_the_picture_of_differences_marks_just_those():
    a = scene()
    b = a.copy()
    b[10:20, 5:9, 2] ^= 1
    b[30, 40, 0] ^= 128
    run_compare(write("a.png", png(a)), write("b.png", png(b)), "-o", "diff.png")
    shown = np.asarray(Image.open("diff.png").convert("RGB"))
    assert ((shown[..., 0] > shown[..., 1]) == (a != b).any(2)).all() and list(shown[30, 40]) == [255, 0, 0]
    assert b"also an input" in run_compare("a.png", "b.png", "-o", "./b.png", status=2).stderr


def test_what_cannot_be_compared_is_an_error():
    write("a.png", png(noise()))
    assert b"is 32x24, and b.png is 24x32" in run_compare("a.png", write("b.png", png(noise(32, 24))), status=1).stderr
    write("frames.ppm", saved(noise(), "PPM") * 2)
    assert b"--frame" in run_compare("a.png", "frames.ppm", status=1).stderr
    assert b"identical" in run_compare("--frame", 2, "frames.ppm", "frames.ppm").stdout
    assert compare(write("dot.png", png(noise(3, 3))), "dot.png")[0]["ssim"] is None
    run_compare("dot.png", "dot.png", "--min-ssim", 0.5, status=1)
    run_compare("a.png", ".", status=2)
