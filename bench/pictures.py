"""PNG, progressive JPEG, the first run and the CPU path, as whole processes with files in memory."""

import os
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import serve
from harness import CORES, Row, Setting, module, peak_mib, race, require, run, seconds

GRADE = "imgproc", "--brightness", "0.6"
VIPS_CURVE = "--exponent", "1.149"
VIPS_JPEG = "[Q=90,subsample-mode=on]"
VIPS_FAST_PNG = "[compression=1,filter=up]"


def photographs(setting: Setting) -> list[Any]:
    """The 12-megapixel one, and the corpus's other large ones."""
    others = sorted(Path(os.environ.get("GPUC_CORPUS", "corpus"), "photos-large").glob("*.jpg"))
    return [module("cv2").imread(str(path)) for path in (setting.photo, *others)]


def two_megapixel_crop(pictures: list[Any], seed: int) -> Any:
    cv2, random = module("cv2"), module("numpy").random.default_rng(seed)
    picture = pictures[seed % len(pictures)]
    height = int(picture.shape[0] * random.uniform(0.4, 0.9))
    width = min(picture.shape[1], height * 4 // 3)
    top, left = random.integers(picture.shape[0] - height + 1), random.integers(picture.shape[1] - width + 1)
    size = int(1920 * random.uniform(0.7, 1.2)), int(1080 * random.uniform(0.8, 1.3))
    return cv2.resize(picture[top:top + height, left:left + width], size, interpolation=cv2.INTER_AREA)


def batch_beside_opencv(setting: Setting, case: str, pictures: list[Any], suffix: str, count: int,
                        saving: list[int], peer_saving: list[int]) -> Row:
    """The files are links to the pictures, which OpenCV has saved with the options `saving`."""
    cv2, numpy = module("cv2"), module("numpy")
    cv2.setNumThreads(1)
    folder, out, pool = setting.scratch / "in", setting.scratch / "out", ThreadPoolExecutor(CORES)
    folder.mkdir()
    files = [folder / f"{i:06}{suffix}" for i in range(count)]
    list(pool.map(lambda path, picture: cv2.imwrite(str(path), picture, saving), files, pictures))
    for i in range(len(pictures), count):
        os.link(files[i % len(pictures)], files[i])
    curve = (numpy.linspace(0, 1, 256) ** 0.87 * 255).round().astype("u1")

    def grade(path: Path) -> None:
        cv2.imwrite(str(out / path.name), cv2.LUT(cv2.imread(str(path)), curve), peer_saving)

    def afresh(work: Callable[[], object]) -> float:
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        return seconds(work)

    def megabytes_each() -> float:
        return statistics.mean(path.stat().st_size for path in out.iterdir()) / 1e6

    some = files[:count // 2]
    peer = afresh(lambda: list(pool.map(grade, some))) * count / len(some)
    peer_size = megabytes_each()
    ours = statistics.median([afresh(lambda: run(setting.gpuc, "-q", *GRADE, folder, "-o", out)) for _ in range(4)][1:])
    note = f"{count / ours:.0f} and {count / peer:.0f} files/s, of {megabytes_each():.3f} and {peer_size:.3f} MB"
    return Row(case, ours, peer, "s", f"OpenCV on {CORES} threads", note)


def pngs(setting: Setting) -> Iterator[Row]:
    pictures = photographs(setting)
    crops = [two_megapixel_crop(pictures, seed) for seed in range(32)]
    saving = [module("cv2").IMWRITE_PNG_COMPRESSION, 6]
    yield batch_beside_opencv(setting, "1,024 PNGs of 2 megapixels graded", crops, ".png", 1024, saving, [])


def progressive(setting: Setting) -> Iterator[Row]:
    cv2 = module("cv2")
    quality = [cv2.IMWRITE_JPEG_QUALITY, 90]
    yield batch_beside_opencv(setting, "384 large progressive JPEGs graded", photographs(setting), ".jpg", 384,
                              [*quality, cv2.IMWRITE_JPEG_PROGRESSIVE, 1], quality)


def beside_vips(case: str, ours: list[object], peer: list[object], peer_name: str, before: tuple[str, ...] = ()) -> Row:
    our_time, peer_time = race(11, lambda: run(*before, *ours), lambda: run(*before, *peer))
    return Row(case, our_time * 1000, peer_time * 1000, "ms", peer_name)


def png_beside_vips(setting: Setting, case: str, before: tuple[str, ...] = ()) -> Row:
    source, ours, theirs = (setting.scratch / f"{name}.png" for name in ("in", "ours", "peer"))
    run("vips", "copy", setting.photo, source)
    row = beside_vips(case, [setting.gpuc, "-q", *GRADE, source, "-o", ours],
                      ["vips", "gamma", source, f"{theirs}{VIPS_FAST_PNG}", *VIPS_CURVE], "vips at its fastest", before)
    row.note = f"{ours.stat().st_size / 1e6:.1f} and {theirs.stat().st_size / 1e6:.1f} MB"
    return row


def one_png(setting: Setting) -> Iterator[Row]:
    require("vips")
    yield png_beside_vips(setting, "one 12-megapixel PNG graded")


def first_run(setting: Setting) -> Iterator[Row]:
    """The variables turn off the caches of NVIDIA's and Mesa's drivers."""
    out = setting.scratch / "out.jpg"
    grading = "imgproc", "--preset", "warm", "--resize", "50%", setting.photo, "-o", out
    for job in grading, ("matmul", "--n", "4096"):
        command = setting.gpuc, "-q", "--device=vulkan", *job

        def cold() -> None:
            run("env", f"GPUC_CACHE_DIR={tempfile.mkdtemp(dir=setting.scratch)}", "__GL_SHADER_DISK_CACHE=0",
                "MESA_SHADER_CACHE_DISABLE=true", *command)

        cold_time, warm_time = race(3, cold, lambda: run(*command))
        yield Row(f"{job[0]} with every cache empty", cold_time * 1000, warm_time * 1000, "ms", "gpuc, warm",
                  f"{cold_time / warm_time:.2f} times as long")


def no_gpu(setting: Setting) -> Iterator[Row]:
    require("vips")
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    before = "env", "VK_DRIVER_FILES=/nothing", "VK_ICD_FILENAMES=/nothing", "taskset", "-c", cores
    ours, theirs, large = (setting.scratch / f"{name}.jpg" for name in ("ours", "peer", "large"))

    def grading(source: Path) -> tuple[list[object], list[object]]:
        return ([setting.gpuc, "-q", *GRADE, "--quality=90", "--subsampling=420", source, "-o", ours],
                ["vips", "gamma", source, f"{theirs}{VIPS_JPEG}", *VIPS_CURVE])

    yield beside_vips("2 cores: a 12-megapixel JPEG graded", *grading(setting.photo), "vips gamma", before)
    yield beside_vips("2 cores: its --no-linear thumbnail",
                      [setting.gpuc, "-q", "imgproc", "--resize", "320x320", "--no-linear", setting.photo, "-o", ours],
                      ["vipsthumbnail", setting.photo, "-s", "320", "-o", f"{theirs}{VIPS_JPEG}"],
                      "vipsthumbnail", before)
    yield png_beside_vips(setting, "2 cores: the PNG graded", before)

    run(setting.gpuc, "-q", "imgproc", "--device=cpu", "--resize", "287%", setting.photo, large)
    our_peak, peer_peak = (peak_mib(*before, *command) for command in grading(large))
    yield Row("2 cores: peak memory, grading a 100-megapixel JPEG", our_peak, peer_peak, "MiB", "vips gamma")


def blur(setting: Setting) -> Iterator[Row]:
    source, out = setting.scratch / "in.ppm", setting.scratch / "out.ppm"
    run(setting.gpuc, "imgproc", "--resize", "1920x1080^", setting.photo, source)
    for sigma in 10, 100, 1000:
        job = "imgproc", "--device=cpu", "-j", 2, "--blur", sigma, source, "-o", out
        [time] = race(5, lambda: run(setting.gpuc, *job))
        yield Row(f"2 threads: 2 megapixels blurred with sigma {sigma}", time * 1000, None, "ms")


def small(setting: Setting) -> Iterator[Row]:
    """In place of serve.small, whose command lines imgproc refuses: it gives --quality to a PNG, for one."""
    require("vips")
    for kind, options in ("png", ""), ("jpg", VIPS_JPEG):
        source, out = serve.picture(setting, "768x512", kind), setting.scratch / f"out.{kind}"
        yield beside_vips(f"768x512 {kind} graded, not served", [setting.gpuc, "-q", *GRADE, source, "-o", out],
                          ["vips", "gamma", source, f"{out}{options}", *VIPS_CURVE], "vips gamma")
    yield serve.beside_numpy(setting, "64x64 matmul, not served")


CASES = pngs, one_png, progressive, first_run, no_gpu, blur, small
