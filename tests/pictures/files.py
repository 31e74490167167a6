"""Writers of picture files that share no code with gpuc, and ways to run it and to look at what it wrote."""
import io
import json
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms

from program import run_gpuc

random = np.random.default_rng(7)


def run(*words):
    return run_gpuc("imgproc", *words)


def ok(*words):
    """Runs imgproc, which must succeed, and gives its stderr."""
    outcome = run(*words)
    assert outcome.returncode == 0, (words, outcome.stderr)
    return outcome.stderr


def refused(message, *words, status=1):
    outcome = run(*words)
    assert outcome.returncode == status and message in outcome.stderr, (words, outcome.returncode, outcome.stderr)


def read(name):
    return Path(name).read_bytes()


def write(name, data):
    Path(name).write_bytes(data)
    return name


def noise(height=24, width=32, channels=3):
    return random.integers(0, 256, (height, width, channels), dtype=np.uint8)


def scene(height=48, width=64):
    """Smooth, with some grain, as a photograph is."""
    y, x = np.mgrid[:height, :width]
    waves = np.dstack([np.sin(x / 9 + phase) * np.cos(y / 7 - phase) for phase in (0, 1, 2)])
    return (128 + 90 * waves + random.normal(0, 6, waves.shape)).clip(0, 255).astype(np.uint8)


def saved(samples, kind, **options):
    file = io.BytesIO()
    Image.fromarray(samples).save(file, kind, **options)
    return file.getvalue()


def samples_of(name, *options):
    """As gpuc reads them."""
    ok(*options, name, "-o", "samples.npy")
    return np.load("samples.npy")


def as_seen(name):
    """In sRGB, through Little CMS."""
    picture = Image.open(name)
    if "icc_profile" in picture.info:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(picture.info["icc_profile"]))
        picture = ImageCms.profileToProfile(picture, profile, ImageCms.createProfile("sRGB"), outputMode="RGB")
    return np.asarray(picture.convert("RGB")).astype(int)


def assert_close(got, wanted, tolerance):
    error = np.abs(np.asarray(got, float) - wanted).max()
    assert error <= tolerance, f"off by {error}"


def srgb_levels(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)


def srgb_light(stored):
    return np.where(stored > 0.04045, ((stored + 0.055) / 1.055) ** 2.4, stored / 12.92)


def tag(name, *assignments):
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *assignments, name], check=True)


def tags(*names):
    """For each file, by "GROUP:NAME"."""
    listing = subprocess.run(["exiftool", "-j", "-n", "-a", "-u", "-G1", *names], capture_output=True).stdout
    return json.loads(listing)


def png(samples, *chunks):
    """Each chunk is a type and its data."""
    height, width, channels = samples.shape
    header = struct.pack(">IIBB3x", width, height, 8 * samples.itemsize, {1: 0, 2: 4, 3: 2, 4: 6}[channels])
    rows = b"".join(b"\0" + row.astype(f">u{samples.itemsize}").tobytes() for row in samples)
    file = b"\x89PNG\r\n\x1a\n"
    for kind, data in [(b"IHDR", header), *chunks, (b"IDAT", zlib.compress(rows)), (b"IEND", b"")]:
        file += struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    return file


def tiff_field(value):
    """The type, count and bytes of text, bytes, or a list of whole numbers or of floats."""
    if isinstance(value, str):
        return 2, len(value) + 1, value.encode() + b"\0"
    if isinstance(value, bytes):
        return 7, len(value), value
    values = list(np.atleast_1d(value))
    if isinstance(values[0], float):
        return 5, len(values), b"".join(struct.pack("<II", round(v * 10000), 10000) for v in values)
    kind, code = (3, "H") if max(values) < 65536 else (4, "I")
    return kind, len(values), struct.pack(f"<{len(values)}{code}", *values)


def tiff(*pages, sub_image=None):
    """Each page is its samples and its own tags, by number. `sub_image` becomes a SubIFD of the first page.

    Tags that the tests often set: 254 NewSubfileType, 262 PhotometricInterpretation, 270 ImageDescription,
    284 PlanarConfiguration, 338 ExtraSamples, 34675 ICC profile, 42112 GDAL_METADATA and 42113 GDAL_NODATA.
    """
    file = bytearray(b"II*\0\0\0\0\0")

    def place(data):
        file.extend(bytes(len(file) % 2) + data)
        return len(file) - len(data)

    def add(samples, own, following):
        samples = np.atleast_3d(samples)
        height, width, bands = samples.shape
        planes = list(np.moveaxis(samples, 2, 0)) if own.get(284) == 2 else [samples]
        fields = {256: width, 257: height, 258: [8 * samples.itemsize] * bands, 259: 1, 262: 2 if bands > 2 else 1,
                  273: [place(plane.tobytes()) for plane in planes], 277: bands, 278: height,
                  279: [plane.nbytes for plane in planes], 339: ["uif".index(samples.dtype.kind) + 1] * bands, **own}
        table = struct.pack("<H", len(fields))
        for number, value in sorted(fields.items()):
            kind, count, data = (4, 1, struct.pack("<I", value)) if number == 330 else tiff_field(value)
            inline = data.ljust(4, b"\0") if len(data) <= 4 else struct.pack("<I", place(data))
            table += struct.pack("<HHI", number, kind, count) + inline
        return place(table + struct.pack("<I", following))

    if sub_image:
        pages[0][1][330] = add(sub_image[0], sub_image[1], 0)
    following = 0
    for samples, own in reversed(pages):
        following = add(samples, own, following)
    file[4:8] = struct.pack("<I", following)
    return bytes(file)


def bmp(width, height, bits, rows, header_size=40, compression=0, more=b"", table=b""):
    """`more` follows the first 40 bytes of the header, and `table` the header."""
    header = struct.pack("<IiiHHI20x", header_size, width, height, 1, bits, compression) + more
    header = header.ljust(header_size, b"\0")[:header_size]
    start = 14 + len(header) + len(table)
    return b"BM" + struct.pack("<I4xI", start + len(rows), start) + header + table + rows


def xmp(properties, **namespaces):
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in namespaces.items())
    return ('<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
            f'<rdf:Description rdf:about="" {declarations}>{properties}</rdf:Description></rdf:RDF></x:xmpmeta>'
            ).encode()


def with_segment(jpeg, marker, data):
    return jpeg[:2] + struct.pack(">BBH", 0xff, marker, len(data) + 2) + data + jpeg[2:]


def with_xmp(jpeg, packet):
    return with_segment(jpeg, 0xe1, b"http://ns.adobe.com/xap/1.0/\0" + packet)


def tool(*words):
    """Runs another program, and gives its output."""
    return subprocess.run(list(map(str, words)), capture_output=True, check=True).stdout


def rgba_of(name):
    """The stored values of a PNG as ImageMagick reads them, from 0 to 1."""
    width, height = Image.open(name).size
    data = tool("convert", name, "-set", "colorspace", "sRGB", "-depth", 16, "-endian", "LSB", "rgba:-")
    return np.frombuffer(data, "<u2").reshape(height, width, 4) / 65535


def psnr(got, wanted):
    return 10 * np.log10(255 ** 2 / max(np.mean((np.asarray(got, float) - wanted) ** 2), 1e-9))


def info(*words, status=0):
    outcome = run_gpuc("info", "--json", *words)
    assert outcome.returncode == status, (words, outcome.stderr)
    return [json.loads(line) for line in outcome.stdout.splitlines()]
