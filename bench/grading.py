"""Corrections, video and compare, as whole processes with files in memory."""

import functools
import multiprocessing
import os
import shlex
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import CORES, Row, Setting, module, race, run, seconds, shell
from web import afresh, corpus

CORRECTIONS = "--rotate=1.5", "--auto-white", "--auto-levels", "--shadows=0.7", "--denoise=0.3"


def shoot_of(setting: Setting, name: str, count: int, quality: int) -> Path:
    """JPEGs of 12 megapixels, made from each large photograph in turn."""
    folder = setting.scratch / name
    photos = [setting.photo, *corpus("photos-large/*.jpg")]
    for i, photo in enumerate(photos):
        run(setting.gpuc, "-q", "imgproc", "--resize=4000x3000^", f"--quality={quality}", photo, folder / f"{i}.jpg")
    for i in range(len(photos), count):
        os.link(folder / f"{i % len(photos)}.jpg", folder / f"{i}.jpg")
    return folder


def video(setting: Setting, count: int = 240) -> Iterator[Row]:
    header, frame, cube = (setting.scratch / name for name in ("header", "frame", "look.cube"))
    run(setting.gpuc, "-q", "imgproc", "--resize=3840x2160^", "--depth=16", "--format=y4m", setting.photo, frame)
    numpy = module("numpy")
    samples = numpy.frombuffer(frame.read_bytes().split(b"\n", 2)[2], "<u2") >> 6
    header.write_bytes(b"YUV4MPEG2 W3840 H2160 F25:1 Ip A1:1 C420p10\n")
    frame.write_bytes(b"FRAME\n" + samples.astype("<u2").tobytes())
    run(setting.gpuc, "imgproc", "--preset=vivid", "--export-cube", cube)

    def through(*command: object) -> None:
        source = shlex.join(map(str, ["cat", header, *[frame] * count]))
        shell(f"{source} | {shlex.join(map(str, command))} | cat >/dev/null")

    ours, peer = race(1, lambda: through(setting.gpuc, "imgproc", "--lut", cube, "-", "-"), lambda: through("cat"))
    yield Row(f"{count} frames of 10-bit 4:2:0 4K Y4M through a LUT", ours, peer, "s", "cat",
              f"{count / ours:.0f} and {count / peer:.0f} frames/s")


def correct_with_opencv(source: Path, folder: Path) -> None:
    """The denoiser has gpuc's windows, which are a fifth of the work of its default ones."""
    cv2, numpy = module("cv2"), module("numpy")
    picture = cv2.imread(str(source))
    height, width = picture.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), -1.5, 1)
    picture = cv2.warpAffine(picture, turn, (width, height), flags=cv2.INTER_CUBIC)
    picture = picture[height // 60:-height // 60, width // 60:-width // 60]
    picture = cv2.fastNlMeansDenoisingColored(picture, None, 5, 5, 3, 9)
    sample = picture[::16, ::16].reshape(-1, 3)
    gains = sample.mean() / sample.mean(0)
    black, white = numpy.percentile(sample * gains, (0.1, 99.9))
    table = (numpy.arange(256)[:, None, None] * gains - black) * 255 / (white - black)
    picture = cv2.LUT(picture, table.clip(0, 255).astype("u1"))
    small = cv2.cvtColor(cv2.resize(picture, None, fx=1 / 16, fy=1 / 16), cv2.COLOR_BGR2GRAY)
    lift = 64 + 32 * (1 - cv2.bilateralFilter(small, 0, 32, 8) / 160).clip(0, 1)
    lift = cv2.resize(cv2.cvtColor(lift.astype("u1"), cv2.COLOR_GRAY2BGR), picture.shape[1::-1])
    cv2.imwrite(str(folder / source.name), cv2.multiply(picture, lift, scale=1 / 64), [cv2.IMWRITE_JPEG_QUALITY, 90])


def shoot(setting: Setting) -> Iterator[Row]:
    module("cv2").setNumThreads(1)
    count, out = 24 * CORES, setting.scratch / "out"
    folder = shoot_of(setting, "shoot", count, 92)
    own = afresh(setting, lambda: run(setting.gpuc, "-q", "imgproc", *CORRECTIONS, folder, "-o", out), 3) / count
    files = [folder / f"{i}.jpg" for i in range(CORES)]
    work = functools.partial(correct_with_opencv, folder=out)
    peer = afresh(setting, lambda: list(ThreadPoolExecutor(CORES).map(work, files))) / len(files)
    yield Row(f"{count} JPEGs straightened, denoised and corrected", 1000 * own, 1000 * peer, "ms each",
              f"OpenCV on {CORES} threads", f"{1 / own:.1f} and {1 / peer:.2f} files/s")


def noise(setting: Setting) -> Iterator[Row]:
    """OpenCV has its default windows, and its best strengths for each picture."""
    cv2, numpy = module("cv2"), module("numpy")
    cv2.setNumThreads(CORES)
    clean_path, noisy_path, result = (str(setting.scratch / name) for name in ("clean.png", "noisy.png", "result.png"))
    for photo in corpus("photos-l*/*.[jp][pn]g"):
        run(setting.gpuc, "-q", "imgproc", "--resize=768x768>", photo, "-o", clean_path)
        clean = cv2.imread(clean_path)
        noisy = (clean + numpy.random.default_rng(1).normal(0, 10, clean.shape)).round().clip(0, 255).astype("u1")
        cv2.imwrite(noisy_path, noisy)
        run(setting.gpuc, "-q", "imgproc", "--denoise=0.4", noisy_path, "-o", result)
        own = cv2.PSNR(clean, cv2.imread(result))
        peer = max(cv2.PSNR(clean, cv2.fastNlMeansDenoisingColored(noisy, None, luma, chroma))
                   for luma in (3, 4, 5, 7) for chroma in (3, 5, 10))
        yield Row(f"PSNR of {photo.stem}, with noise of sigma 10", own, peer, "dB", "fastNlMeansDenoisingColored",
                  "higher is better")


def compare_with_skimage(first: Path, second: Path) -> tuple[float, float]:
    metrics = module("skimage.metrics")
    a, b = (module("numpy").asarray(module("PIL.Image").open(path)) for path in (first, second))
    return metrics.peak_signal_noise_ratio(a, b), metrics.structural_similarity(
        a, b, channel_axis=2, gaussian_weights=True, use_sample_covariance=False)


def comparison(setting: Setting) -> Iterator[Row]:
    module("skimage.metrics")
    count = 32 * CORES
    folders = shoot_of(setting, "originals", count, 92), shoot_of(setting, "export", count, 75)
    own = afresh(setting, lambda: run(setting.gpuc, "-q", "compare", *folders), 3) / count
    pairs = [[folder / f"{i}.jpg" for folder in folders] for i in range(CORES)]
    figures: list[tuple[float, float]] = []
    with multiprocessing.Pool(CORES) as pool:
        peer = seconds(lambda: figures.extend(pool.starmap(compare_with_skimage, pairs))) / len(pairs)
    ours = setting.json("compare", *pairs[0])
    yield Row(f"compare on {count} pairs of JPEGs", 1000 * own, 1000 * peer, "ms each",
              f"scikit-image on {CORES} processes",
              f"{1 / own:.1f} and {1 / peer:.2f} pairs/s; PSNR {ours['psnr']:.4f} and {figures[0][0]:.4f}, "
              f"SSIM {ours['ssim']:.6f} and {figures[0][1]:.6f}")


CASES = video, shoot, noise, comparison
