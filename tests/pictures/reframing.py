"""Tags that depend on the geometry, after crops, turns and resizes."""
import subprocess

from PIL import Image

from files import assert_close, noise, ok, png, saved, tag, tags, tiff, write

PANORAMA = ["CroppedAreaImageWidthPixels", "CroppedAreaImageHeightPixels", "FullPanoWidthPixels",
            "FullPanoHeightPixels", "CroppedAreaLeftPixels", "CroppedAreaTopPixels"]


def tags_after(name, option_lines):
    for i, line in enumerate(option_lines):
        ok(*line.split(), name, "-o", f"{i}-{name}")
    return tags(*(f"{i}-{name}" for i in range(len(option_lines))))


def test_a_panorama_says_which_part_it_shows():
    cases: dict[str, list]
    cases = {"": [200, 80, 400, 200, 100, 60], "--crop 50x40+30+10": [50, 40, 400, 200, 130, 70],
             "--resize 50%": [100, 40, 200, 100, 50, 30], "--resize 40x40^": [40, 40, 200, 100, 80, 30],
             "--crop 100x40+20+20 --resize 200%": [200, 80, 800, 400, 240, 160],
             "--rotate 90": [None] * 6, "--flip h": [None] * 6, "--resize 80x80!": [None] * 6}
    tag(write("in.jpg", saved(noise(80, 200), "JPEG")), "-ProjectionType=equirectangular",
        *(f"-XMP-GPano:{name}={value}" for name, value in zip(PANORAMA, cases[""])))
    for (line, wanted), said in zip(cases.items(), tags_after("in.jpg", list(cases))):
        assert [said.get("XMP-GPano:" + name) for name in PANORAMA] == wanted, line
        assert ("XMP-GPano:ProjectionType" in said) == (wanted[0] is not None)


def test_resolution_follows_turns_and_resizes():
    cases = {"--crop 8x8": (200, 100), "--rotate 90": (100, 200), "--resize 50%": (100, 50),
             "--resize 32x48!": (200, 200), "--rotate 270 --resize 200%": (200, 400)}
    pairs = ["JFIF:{}Resolution", "IFD0:{}Resolution", "XMP-tiff:{}Resolution", "ExifIFD:FocalPlane{}Resolution"]
    tag(write("in.jpg", saved(noise(), "JPEG", dpi=(200, 100))),
        *(f"-{pair.format(axis)}={dots}" for pair in pairs for axis, dots in zip("XY", (200, 100))))
    for (line, wanted), said in zip(cases.items(), tags_after("in.jpg", list(cases))):
        for pair in pairs:
            assert (said[pair.format("X")], said[pair.format("Y")]) == wanted, (line, pair)
    for kind in ("png", "tif", "bmp"):
        ok("--rotate", 90, "in.jpg", "-o", "out." + kind)
        assert_close([float(dots) for dots in Image.open("out." + kind).info["dpi"]], (100, 200), 0.02)


def test_72_dpi_is_not_scaled_by_a_resize():
    ok("--resize", "25%", write("in.jpg", saved(noise(), "JPEG", dpi=(72, 72))), "out.jpg")
    assert Image.open("out.jpg").info["dpi"] == (72, 72)


def test_subject_areas_and_regions_are_dropped_when_they_would_be_wrong():
    tag(write("in.jpg", saved(noise(), "JPEG")), "-EXIF:SubjectArea=10 12 4 4",
        "-RegionInfo={AppliedToDimensions={W=32,H=24,Unit=pixel},RegionList=[{Name=A,Area={X=0.5,Y=0.5}}]}")
    graded, halved, cropped = tags_after("in.jpg", ["--tint 0.6", "--resize 50%", "--crop 9x9"])
    assert ["ExifIFD:SubjectArea" in said for said in (graded, halved, cropped)] == [True, False, False]
    widths = [said.get("XMP-mwg-rs:RegionAppliedToDimensionsW") for said in (graded, halved, cropped)]
    assert widths == [32, 16, None] and "XMP-mwg-rs:RegionName" not in cropped


def test_a_description_of_the_samples_goes_when_they_change():
    write("in.tif", tiff((noise(), {270: '{"shape": [24, 32, 3]}'})))
    graded, cropped = tags_after("in.tif", ["--tint 0.6", "--crop 9x9"])
    assert "IFD0:ImageDescription" in graded and "IFD0:ImageDescription" not in cropped


def test_bigtiff_gives_its_exif():
    write("in.png", png(noise()))
    subprocess.run(["convert", "in.png", "-define", "tiff:artist=Someone", "tiff64:in.tif"], check=True)
    ok("in.tif", "out.jpg")
    assert tags("out.jpg")[0]["IFD0:Artist"] == "Someone"


def test_jpeg_quality_is_the_inputs_only_at_its_size():
    write("in.jpg", saved(noise(), "JPEG", quality=40))
    for line, quality in [("--rotate 90", 40), ("--resize 99x99>", 40), ("--resize 50%", 90), ("--crop 9x9", 90)]:
        ok(*line.split(), "in.jpg", "-o", "out.jpg")
        assert subprocess.check_output(["identify", "-format", "%Q", "out.jpg"]) == b"%d" % quality, line
