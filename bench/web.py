"""Exports for the web, the sizes of small files, and info, as whole processes with files in memory."""

import itertools
import os
import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import CORES, Row, Setting, Skip, folder_of_links, module, race, require, run, seconds

REPOSITORY = Path(__file__).resolve().parent.parent
WIDTHS = "320", "640", "1280"
# These match gpuc's defaults. vips's effort and gpuc's are both 9 less the speed of libaom.
VIPS_SAVING = {"jpg": "Q=90,subsample-mode=on", "webp": "Q=90", "avif": "Q=60,effort=3,subsample-mode=on"}


def corpus(pattern: str) -> list[Path]:
    files = sorted(Path(os.environ.get("GPUC_CORPUS", "corpus")).glob(pattern))
    if not files:
        raise Skip(f"GPUC_CORPUS has no {pattern}")
    return files


def afresh(setting: Setting, work: Callable[[], object], repeats: int = 1) -> float:
    """The median seconds. Each run starts with an empty output folder."""
    times = []
    for _ in range(repeats):
        shutil.rmtree(setting.scratch / "out", ignore_errors=True)
        (setting.scratch / "out").mkdir()
        times.append(seconds(work))
    return statistics.median(times)


def kilobytes_each(setting: Setting, kind: str) -> float:
    return statistics.mean(path.stat().st_size for path in (setting.scratch / "out").glob(f"*.{kind}")) / 1e3


def export_beside_vips(setting: Setting, folder: Path, formats: Sequence[str], peer_count: int) -> Iterator[Row]:
    out, files = setting.scratch / "out", sorted(folder.iterdir())
    vips = "env", "VIPS_CONCURRENCY=1", "vipsthumbnail", "--export-profile=srgb"

    def save_each(sources: Sequence[Path], command: Sequence[str]) -> None:
        for width, kind in itertools.product(WIDTHS, formats):
            run(*command, *sources, "--size", f"{width}x", "-o", out / f"%s-{width}.{kind}[{VIPS_SAVING[kind]},strip]")

    def from_the_photos(photos: Sequence[Path]) -> None:
        save_each(photos, vips)

    def from_the_greatest_width(photos: Sequence[Path]) -> None:
        run(*vips, *photos, "--size", f"{WIDTHS[-1]}x", "-o", out / "%s.v")
        save_each([out / f"{photo.stem}.v" for photo in photos], (*vips[:-1], "--no-rotate"))

    def ours() -> None:
        run(setting.gpuc, "-q", "imgproc", "--preset=web", "--resize", ",".join(WIDTHS), "--format", ",".join(formats),
            "--update", folder, "-o", out / "{stem}-{width}.{ext}")

    own = afresh(setting, ours, 3 if len(formats) == 1 else 1) / len(files)
    own_size = kilobytes_each(setting, formats[-1])
    shares = [files[core:peer_count:CORES] for core in range(CORES)]
    for way in from_the_photos, from_the_greatest_width:
        peer = afresh(setting, lambda: list(ThreadPoolExecutor(CORES).map(way, shares))) / peer_count
        note = (f"{1 / own:.1f} and {1 / peer:.1f} photos/s; "
                f"{formats[-1]} of {own_size:.0f} and {kilobytes_each(setting, formats[-1]):.0f} kB")
        yield Row(f"{len(files)} {files[0].suffix} photos to {', '.join(formats)} in three widths", own * 1000,
                  peer * 1000, "ms each", f"{CORES} vips, {way.__name__.replace('_', ' ')}", note)


def export(setting: Setting) -> Iterator[Row]:
    require("vipsthumbnail")
    many = folder_of_links(setting, "many", setting.photo, 16 * CORES)
    few = folder_of_links(setting, "few", setting.photo, 4 * CORES)
    yield from export_beside_vips(setting, many, ["jpg"], 8 * CORES)
    yield from export_beside_vips(setting, many, ["jpg", "webp"], 4 * CORES)
    yield from export_beside_vips(setting, few, ["jpg", "webp", "avif"], 2 * CORES)


def export_heic(setting: Setting) -> Iterator[Row]:
    require("vipsthumbnail")
    folder = folder_of_links(setting, "phone", corpus("heif/arrow.heic")[0], 4 * CORES)
    yield from export_beside_vips(setting, folder, ["jpg", "webp"], CORES)


def extras(setting: Setting) -> Iterator[Row]:
    count, logo = 64 * CORES, setting.scratch / "logo.png"
    folder = folder_of_links(setting, "in", setting.photo, count)
    run(setting.gpuc, "-q", "imgproc", "--resize=600", "--channels=4", REPOSITORY / "samples/lake.png", logo)

    def batch(*options: object) -> float:
        command = setting.gpuc, "-q", "imgproc", "--brightness=0.6", "--quality=90", *options, folder
        return afresh(setting, lambda: run(*command, "-o", setting.scratch / "out"), 3)

    plain = batch()
    for options in ["--optimize"], ["--overlay", str(logo), "--overlay-size=15%", "--overlay-opacity=0.7"]:
        time = batch(*options)
        yield Row(f"{count} JPEGs graded with {options[0]}", time, plain, "s", "gpuc, without",
                  f"{count / time:.0f} and {count / plain:.0f} files/s")


def drawings(setting: Setting) -> Iterator[Path]:
    """Pages of this project as Chromium shows them, and its chart."""
    require("chromium")
    text = Path(shutil.copy(REPOSITORY / "docs/imgproc.md", setting.scratch / "page.txt"))
    pages = {"a page of text": text, "a chart": REPOSITORY / "docs/matmul-rates.svg",
             "a listing of files": REPOSITORY / "src/io/codecs"}
    for name, page in pages.items():
        shot = setting.scratch / f"{name}.png"
        subprocess.run(["chromium", "--headless", "--disable-gpu", "--disable-background-networking",
                        "--disable-component-update", "--no-first-run", f"--user-data-dir={setting.scratch}/profile",
                        *(["--no-sandbox"] if os.geteuid() == 0 else []), "--window-size=1280,800",
                        f"--screenshot={shot}", page.as_uri()], check=True, capture_output=True)
        yield shot


def screenshots(setting: Setting) -> Iterator[Row]:
    require("convert")
    ours, theirs = setting.scratch / "ours.png", setting.scratch / "peer.png"
    for source in drawings(setting):
        run(setting.gpuc, "-q", "imgproc", source, "-o", ours)
        run("convert", source, theirs)
        yield Row(f"PNG of {source.stem}", ours.stat().st_size / 1e3, theirs.stat().st_size / 1e3, "kB", "ImageMagick")


def palettes(setting: Setting) -> Iterator[Row]:
    require("pngquant")
    numpy, pillow = module("numpy"), module("PIL.Image")
    ours, theirs = setting.scratch / "ours.png", setting.scratch / "peer.png"
    source = setting.scratch / "source.png"

    def psnr(path: Path) -> float:
        got, wanted = (numpy.asarray(pillow.open(name).convert("RGB"), float) for name in (path, source))
        return float(10 * numpy.log10(255 ** 2 / numpy.mean((got - wanted) ** 2)))

    for photo in REPOSITORY / "samples/lake.png", *corpus("photos-l*/*.[jp][pn]g"):
        run(setting.gpuc, "-q", "imgproc", "--resize=1024x1024>", "--metadata=none", "--depth=8", photo, "-o", source)
        for own_options in list[str](), ["--no-dither"]:
            peer_options = ["--nofs"] if own_options else []
            run(setting.gpuc, "-q", "imgproc", "--colors=256", *own_options, source, "-o", ours)
            run("pngquant", "--force", *peer_options, "--output", theirs, "256", source)
            yield Row(f"{photo.stem} in 256 colours {' '.join(own_options)}", ours.stat().st_size / 1e3,
                      theirs.stat().st_size / 1e3, "kB", "pngquant", f"{psnr(ours):.2f} and {psnr(theirs):.2f} dB")


def headers(setting: Setting) -> Iterator[Row]:
    require("vipsheader")
    for source in setting.photo, REPOSITORY / "samples/lake.png":
        files = sorted(folder_of_links(setting, source.suffix[1:], source, 10_000).iterdir())
        own, peer = race(1, lambda: run(setting.gpuc, "info", *files), lambda: run("vipsheader", *files))
        yield Row(f"info on 10,000 {source.suffix} files", own, peer, "s", "vipsheader")


CASES = export, export_heic, extras, screenshots, palettes, headers
