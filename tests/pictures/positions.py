"""A GPS position may be hidden anywhere in the metadata. ExifTool and a search of the bytes look for it."""
import base64
import os
import shutil
import struct

from files import noise, ok, png, read, saved, tag, tags, tiff, with_segment, with_xmp, write, xmp

JPEG = saved(noise(), "JPEG")
DUBLIN_CORE = "http://purl.org/dc/elements/1.1/"


def iptc(dataset, text):
    return struct.pack(">BBBH", 0x1c, 2, dataset, len(text)) + text


def everything_in(names):
    return [(name, read(name).replace(b"\0", b"") + repr(said).encode()) for name, said in zip(names, tags(*names))]


def write_hiding_places():
    """Each has 47.6 in some spelling, and nothing else does."""
    os.mkdir("in")
    spellings = ["geo:lat=47.61", "47.612, -122.333", "N 47° 36.7' W 122° 20'", "47 deg 36' 44\" N",
                 "+47.6123-122.3331/", '{"y":47.6123,"x":8.5123}', "-0.180653, -0.467834 (47.6)",
                 "47:36:44.4N 8:30:44.4E (47.6)", "32T 463321E 5273310N (47.6)", "8FVCJG66+WW (47.6)",
                 "https://maps.example/?q=47.61234,8.5", "Latitude: 47.6", "47.61N 122.33W", "47,612345 8,512345"]
    for i, text in enumerate(spellings):
        write(f"in/comment{i}.jpg", with_segment(JPEG, 0xfe, text.encode()))
    for i, properties in enumerate([
        "<a:LRFTargetLat>47.6</a:LRFTargetLat>", "<geo:long>47.6</geo:long>", "<a:y>47.612345</a:y>",
        "<a:where rdf:resource='geo:47.6,8.5'/>", "<a:b><rdf:Seq><rdf:li a:lng='47.6'/></rdf:Seq></a:b>",
        "<dc:subject><rdf:Bag><rdf:li>lake</rdf:li><rdf:li>geo:lon=47.6</rdf:li></rdf:Bag></dc:subject>",
        f"<a:blob>{base64.b64encode(b'47.6,' * 99).decode()}</a:blob>",
    ]):
        packet = xmp(properties, a="urn:drone", geo="http://www.w3.org/2003/01/geo/wgs84_pos#", dc=DUBLIN_CORE)
        write(f"in/xmp{i}.jpg", with_xmp(JPEG, packet))
    write("in/text.png", png(noise(), (b"tEXt", b"Location\x0047.612 8.512"), (b"tEXt", b"lat\x0047.6")))
    write("in/gdal.tif", tiff((noise(), {42112: '<GDALMetadata><Item name="EXIF_GPSLatitude">(47.6)</Item>'})))
    write("in/private.tif", tiff((noise(), {65010: [47.6123, 8.5]})))
    write("in/windows.tif", tiff((noise(), {0x9c9c: "at 47.61234 8.51234".encode("utf-16-le")})))
    write("in/iptc.tif", tiff((noise(), {33723: iptc(25, b"geo:lat=47.6") + iptc(202, b"47.6 in a preview")})))
    tag(write("in/exif.jpg", JPEG), "-GPSLatitude=47.6123", "-UserComment=47.612,8.512", "-ImageDescription=GPS 47.6")


def has_position(text):
    return any(part in text for part in (b"47.6", b"47,6", "47°".encode(), b"47 deg", b"NDcuNiw0"))


def test_a_new_file_has_no_position():
    write_hiding_places()
    for kind in ("jpg", "png", "tif", "webp"):
        said = ok("in", "-o", f"out/{{stem}}.{kind}")
        assert said.count("\n") == 1 and "--metadata all" in said, said
    assert ok("--metadata", "no-gps", "in", "-o", "out/asked-{stem}.{ext}") == ""
    assert ok("in", "-o", "plain/{stem}.ppm") == ""
    names = [f"out/{name}" for name in os.listdir("out")]
    assert len(names) == 5 * len(os.listdir("in"))
    for name, text in everything_in(names):
        assert not has_position(text.replace(b"SourceFile", b"")), name
    assert b"lake" in read("out/xmp5.jpg")


def test_the_position_stays_when_asked_for_and_in_place():
    write_hiding_places()
    ok("--metadata", "all", "in", "-o", "all/")
    shutil.copytree("in", "same")
    assert ok("--tint", 0.6, "same", "-o", "same/") == ""
    for name, text in everything_in([f"{folder}/{name}" for folder in ("all", "same") for name in os.listdir("in")]):
        assert has_position(text), name


def test_another_hard_link_is_a_new_file():
    tag(write("a.jpg", JPEG), "-GPSLatitude=47.6123")
    os.link("a.jpg", "b.jpg")
    ok("a.jpg", "-o", "b.jpg")
    assert ["GPS:GPSLatitude" in said for said in tags("a.jpg", "b.jpg")] == [True, False]


def test_ordinary_words_and_numbers_stay():
    texts = ["NIKKOR Z 50mm f/1.8 S", "360° view at 20°C", "HDR+ 1.0.345618096zd", "2026-03-04T12:34:56.123456",
             "A long 5 km walk to flat 2, Lofoten", "1,234,567 pixels for 12.50 or 13.75", "Version 4.2.10000",
             "doi:10.1371/journal.pone.0012345", "(c) 05.2023", "Ver.1.0001", "6.86000013mm f/1.78", "C++23 2+2"]
    items = "".join(f"<rdf:li>{text}</rdf:li>" for text in texts)
    properties = f"<dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject><crs:CropAngle>1.234567</crs:CropAngle>"
    write("in.jpg", with_xmp(JPEG, xmp(properties, dc=DUBLIN_CORE, crs="http://ns.adobe.com/camera-raw-settings/1.0/")))
    assert ok("in.jpg", "out.jpg") == ""
    said = tags("out.jpg")[0]
    assert said["XMP-dc:Subject"] == texts and said["XMP-crs:CropAngle"] == 1.234567


def test_standard_exif_tags_stay():
    tag(write("in.jpg", JPEG), "-YCbCrPositioning#=2", "-Copyright=CC BY 4.0, doi:10.1371/a.2023", "-FNumber=2.8")
    assert ok("in.jpg", "out.jpg") == ""
    before, after = ({name: said[name] for name in said if "IFD" in name} for said in tags("in.jpg", "out.jpg"))
    assert after == before and after["IFD0:YCbCrPositioning"] == 2
