"""Lists, stacks and archives. The references are single runs, NumPy, and Python's own tarfile and zipfile."""
import gzip
import io
import json
import os
import subprocess
import tarfile
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

random = np.random.default_rng(16)


def imgproc(*words, status=0, stdin=b""):
    outcome = subprocess.run(["gpuc", "imgproc", *map(str, words)], capture_output=True, input=stdin)
    assert outcome.returncode == status, (words, outcome.returncode, outcome.stderr)
    return outcome


def refused(message, *words, status=2):
    said = imgproc(*words, status=status).stderr.decode()
    assert message in said, said


def png(width=24, height=16, mode="RGB"):
    file = io.BytesIO()
    Image.fromarray(random.integers(0, 256, (height, width, 3), "u1")).convert(mode).save(file, "png")
    return file.getvalue()


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content)
    return name


def tar(name, members, mode="w"):
    with tarfile.open(name, mode) as archive:
        for member, content in members.items():
            info = tarfile.TarInfo(member)
            info.size, info.mtime = len(content), 1700000000
            archive.addfile(info, io.BytesIO(content))
    return name


def members_of(content):
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        return {info.name: file.read() for info in archive if (file := archive.extractfile(info))}


def names_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file())


def test_lists_give_what_separate_runs_give():
    save("l/a.png", png(64, 48))
    imgproc("--resize", "16,32", "--format", "jpg,webp", "--preset", "warm,mono", "l", "-o",
            "lists/{index:03}-{preset}-{width}x{height}.{ext}")
    assert len(names_in("lists")) == 8
    for name in names_in("lists"):
        index, preset, size = Path(name).stem.split("-")
        alone = imgproc("--resize", size, "--preset", preset, "--format", name.split(".")[1], "l/a.png", "-")
        assert index == "001" and Path("lists", name).read_bytes() == alone.stdout, name
    imgproc("l/a.png", "-o", "two/a.jpg", "-o", "two/a.tif")
    imgproc("--resize", "100>,200>", "l", "-o", "two/{stem}-{width}.png")
    assert names_in("two") == ["a-64.png", "a.jpg", "a.tif"]
    for words in (["--resize", "8,9", "-o", "no/"], ["--format", "png,jpg", "-o", "no/{stem}.png"],
                  ["--preset", "warm,cool", "-o", "no/{width}.png"], ["--resize", "8,9", "-o", "no.tar"]):
        refused("would both be", "l", *words)
    assert not Path("no").exists() and not Path("no.tar").exists()


def test_update_redoes_only_what_is_older():
    for name in "u/a.png", "u/b.png":
        save(name, png())
    words = "--update", "--json", "--resize", "8,12", "u", "-o", "u/{stem}-{width}.jpg"

    def done(*more):
        lines = map(json.loads, imgproc(*words, *more).stdout.splitlines())
        return sorted(line["output"] for line in lines if line["status"] == "ok")

    assert len(done()) == 4 and done() == []
    os.utime("u/b-12.jpg", (1, 1))
    refused("may be an original", *words)
    assert done("--force") == ["u/b-12.jpg"]
    refused("also an input", *words[1:])
    save("u/a-2019.jpg", png())
    assert done() == ["u/a-2019-12.jpg", "u/a-2019-8.jpg"]
    original = Path(save("u/b-8.jpg", png())).read_bytes()
    refused("would replace u/b-8.jpg", *words, "--force", status=1)
    assert Path("u/b-8.jpg").read_bytes() == original


def test_a_stack_is_torchvisions_arithmetic_with_no_row_for_a_failure():
    files = [save("s/a/0.png", png(25, 19)), save("s/a/2.png", png(30, 12, "L")), save("s/b/3.png", png(8, 8))]
    save("s/a/1.png", png()[:60])
    save("s/b/4.png", png(7, 30))

    def centre(name):
        pixels = np.array(Image.open(name).convert("RGB"))
        top, left = (round((side - 8) / 2) for side in pixels.shape[:2])
        return pixels[top:top + 8, left:left + 8]

    wanted = np.stack([centre(name) for name in files])
    words = "-r", "--center-crop", "8x8", "s"
    lines = map(json.loads, imgproc(*words, "--json", "-o", "all.npy", status=1).stdout.splitlines())
    assert {line["input"]: line["row"] for line in lines if "row" in line} == dict(zip(files, range(3)))
    assert np.load("all.npy").dtype == "u1" and np.array_equal(np.load("all.npy"), wanted)

    mean, deviation = np.array([0.485, 0.456, 0.406], "f4"), np.array([0.229, 0.224, 0.225], "f4")
    normalised = ((wanted.astype("f4") / np.float32(255) - mean) / deviation).transpose(0, 3, 1, 2)
    for dtype, numpy_type in ("f32", "f4"), ("f16", "f2"):
        piped = imgproc(*words, "--stack", "--layout", "chw", "--normalize", "imagenet", "--dtype", dtype, "-o", "-",
                        status=1)
        got = np.load(io.BytesIO(piped.stdout))
        assert got.dtype == numpy_type and np.array_equal(got, normalised.astype(numpy_type))
    refused("rows of the stack are 19x25x3", *files, "-o", "ragged.npy", status=1)
    refused("also an input", "all.npy", "ragged.npy", "-o", "all.npy")
    refused("--normalize is for .npy", "--normalize", "unit", files[0], "no.png")


def test_a_fill_and_a_centre_crop_are_torchvisions():
    sizes = (125, 84), (160, 107), (75, 125), (101, 67), (64, 99)
    files = [save(f"t/{i}.png", png(*size)) for i, size in enumerate(sizes)]
    imgproc("--resize", "64x64^", "--center-crop", "56x56", "--no-linear", "--filter", "bilinear", "t", "-o", "t.npy")
    for name, size, got in zip(files, sizes, np.load("t.npy")):
        scaled = [int(64 * side / min(size)) for side in size]
        left, top = (round((side - 56) / 2) for side in scaled)
        wanted = np.array(Image.open(name).resize(scaled, Image.BILINEAR))[top:top + 56, left:left + 56]
        assert np.abs(got.astype(int) - wanted).max() <= 1, size


def test_no_member_of_an_archive_keeps_its_gps_position_because_of_its_name():
    exif = Image.Exif()
    exif[0x8825] = {1: "N", 2: (51.0, 30.0, 0.0)}
    photo = io.BytesIO()
    Image.new("RGB", (40, 20)).save(photo, "jpeg", exif=exif)
    located = ".hidden.jpg", "d/photo", "photo.jpg.bak"
    others = {"._hidden.jpg": b"\0\5\26\7", "a.mask": png(), "a.wav": b"RIFF\0\0\0\0WAVE"}
    tar("p.tar", {name: photo.getvalue() for name in located} | others)
    got = members_of(imgproc("--resize", "50%", "p.tar", "--archive", "-o", "-").stdout)
    assert list(got) == [*located, *others] and all(got[name] == others[name] for name in others)
    for name in located:
        picture = Image.open(io.BytesIO(got[name]))
        assert picture.size == (20, 10) and not picture.getexif().get_ifd(0x8825), name


def test_a_stack_in_memory_is_the_same_as_on_disk():
    for i in range(9):
        save(f"m/{i}.png", png())
    in_memory = Path(f"/dev/shm/gpuc-test-{os.getpid()}.npy")
    try:
        for output in "disk.npy", in_memory:
            imgproc("--resize", "1401x1401!", "--filter", "nearest", "m", "-o", output)
        assert in_memory.read_bytes() == Path("disk.npy").read_bytes()
    finally:
        in_memory.unlink(missing_ok=True)


def test_an_archive_keeps_its_order_and_its_other_members():
    members = {"early.json": b"0", "./d/a.cls": b"1", "./d/a.png": png(), "d/bad.cls": b"2", "d/bad.png": png()[:70],
               "d/bad.meta.json": b"3", "d/bad2.npy": b"4", "caf\u00e9/" + "n" * 150 + ".png": png(), "early.png": b"?"}
    kept = [name.replace(".png", ".bmp") for name in members if "bad." not in name and "early" not in name]
    outcome = imgproc("--format", "bmp", tar("a.tar.gz", members, "w:gz"), "-o", "tars/{archive}.tar", status=1)
    assert b"a.tar.gz/d/bad.png: " in outcome.stderr and b"2 of 4 failed" in outcome.stderr, outcome.stderr
    got = members_of(Path("tars/a.tar").read_bytes())
    assert list(got) == kept and got["d/bad2.npy"] == b"4", list(got)
    assert got["./d/a.bmp"] == imgproc("--format", "bmp", "-", "-", stdin=members["./d/a.png"]).stdout
    piped = imgproc("--format", "bmp", "--archive", "-", "-", stdin=Path("a.tar.gz").read_bytes(), status=1)
    assert list(members_of(piped.stdout)) == ["early.json", *kept]
    refused("--force", "tars/a.tar", "-o", "tars/a.tar", status=1)


def test_no_members_name_leads_out_of_the_folder():
    names = "../up.png", "/root.png", "a/../../b/deep.png", "\u65e5\u672c.png", "__MACOSX/._x.png", "notes.txt"
    with zipfile.ZipFile("z.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        for name in names:
            zipped.writestr(name, png())
    for archive in "z.zip", tar("z.tar", {name: png() for name in names}):
        imgproc(archive, "-o", f"jail/{archive}/out/")
        assert names_in(f"jail/{archive}") == ["out/b/deep.png", "out/root.png", "out/up.png", "out/\u65e5\u672c.png"]
    assert list(members_of(imgproc("z.tar", "--archive", "-o", "-").stdout))[:3] == ["up.png", "root.png", "b/deep.png"]
    refused("an earlier input is written to both/up.png too", "z.zip", "z.tar", "-o", "both/", status=1)


def test_a_truncated_archive_leaves_no_output():
    whole = Path(tar("whole.tar", {f"{i}.png": png() for i in range(5)})).read_bytes()
    words = save("cut.tar", whole[:len(whole) // 3]), save("junk.tar", b"junk" * 200), "whole.tar"
    refused("cut.tar", *words, "-o", "shards/{archive}.tar", status=1)
    assert names_in("shards") == ["whole.tar"]
    skipped = imgproc("--json", "--skip-existing", "whole.tar", "-o", "shards/{archive}.tar").stdout
    assert json.loads(skipped)["status"] == "skipped"
    refused("cut.tar", "cut.tar", "-o", "cut.npy", status=1)
    packed = bytearray(gzip.compress(whole, 0))
    packed[packed.rindex(b"IEND") + 20] ^= 1
    refused("damaged gzip", save("flipped.tgz", packed), "-o", "flipped.tar", status=1)
    assert not Path("cut.npy").exists() and not Path("flipped.tar").exists()


def test_a_second_member_of_one_name_leaves_the_first_whole():
    shards = [tar(f"shard{i}.tar", {"a.png": png(), "a.cls": b"%d" % i}) for i in range(2)]
    refused("an earlier input", *shards, "-o", "merged.tar", status=1)
    merged = members_of(Path("merged.tar").read_bytes())
    assert list(merged) == ["a.png", "a.cls"] and merged["a.cls"] == b"0"
