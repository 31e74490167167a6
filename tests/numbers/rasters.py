"""Reading: whatever GDAL says of a file is what gpuc uses."""
import http.server
import os
import threading
from pathlib import Path

import numpy as np
from osgeo import gdal

from arrays import answered, ask, assert_same, calc, ok, random, refused, run, write
from geo import GRID, cells_of, crs_of, raster, with_control_points

CELLS = random.integers(1, 200, (70, 300)).astype("u1")
VALID = random.random(CELLS.shape) < 0.7


def test_each_kind_of_gap():
    gappy = np.where(VALID, CELLS, 0).astype("u1")
    write("sidecar.tif.aux.xml",
          '<PAMDataset><PAMRasterBand band="1"><NoDataValue>0</NoDataValue></PAMRasterBand></PAMDataset>')
    os.rename(raster("plain.tif", gappy, grid=None), "sidecar.tif")
    gdal.BuildVRT("markers.vrt", [raster("zero.tif", gappy, 0), raster("seven.tif", CELLS, 7)], separate=True)
    names = ["sidecar.tif", "markers.vrt", "zero.tif", raster("mask.tif", CELLS, mask=VALID, options=["TILED=YES"]),
             raster("alpha.tif", np.dstack([CELLS] * 3 + [gappy]), options=["PHOTOMETRIC=RGB", "ALPHA=YES"]),
             raster("least.tif", np.where(VALID, CELLS, -3.4028235e38).astype("f4"), -3.40282e38),
             raster("near.tif", np.where(VALID, CELLS, -9999.001).astype("f4"), -9999),
             raster("cog.tif", gappy.astype("i4"), 0, driver="COG"), raster("a.asc", gappy, 0, driver="AAIGrid"),
             raster("a.png", gappy, 0, driver="PNG"), raster("a.nc", gappy.astype("f4"), 0, driver="netCDF"),
             raster("a.bil", gappy, 0, driver="EHdr"), raster("a.img", gappy, 0, driver="HFA"),
             raster("a.jp2", CELLS, driver="JP2OpenJPEG", options=["REVERSIBLE=YES", "QUALITY=100"])]
    for name in names:
        wanted = cells_of(name)
        assert name == "a.jp2" or np.isnan(wanted).any(), name
        assert_same(calc("a", dict(a=name)), wanted, name)
        assert_same(calc("a", dict(a=name + ":1"), window=[250, 9, 40, 50]), np.atleast_3d(wanted)[9:59, 250:290, 0])
    with open("mask.tif") as piped:
        assert f"count  {VALID.sum()}\n" in run("calc", "a", "a=-", "--stats", stdin=piped).stdout


def test_a_later_pages_mask_and_overviews_are_not_the_first_pages():
    def two_pages(name, finish_second):
        raster(raster(name, CELLS), CELLS[::-1], options=["APPEND_SUBDATASET=YES"])
        gdal.PushErrorHandler("CPLQuietErrorHandler")  # It warns that the page is read-only, and then writes it.
        finish_second(gdal.Open("GTIFF_DIR:2:" + name, gdal.GA_Update))
        gdal.PopErrorHandler()
        return dict(a=name)

    masked = two_pages("masked.tif", lambda page: page.CreateMaskBand(gdal.GMF_PER_DATASET))
    assert "a later page's mask" in ask("a", masked, stats=True)["error"]
    reduced = two_pages("reduced.tif", lambda page: page.BuildOverviews("NEAREST", [2]))
    dataset = gdal.Open("reduced.tif")
    assert dataset.GetRasterBand(1).GetOverviewCount() == 1
    small = dict(window=[0, 0, 40, 40], size=10)
    assert_same(calc("a", reduced, **small), calc("a", dict(a=raster("one.tif", CELLS)), **small))


def test_an_ascii_grid_as_people_save_it():
    head = "NCOLS 2\r\nNROWS 2\r\nxllcenter 5\r\nyllcenter 5\r\ncellsize 10\r\nNODATA_value -9999\r\n"
    for cells in (1, 2, 3), (np.nan, 2.5, 3), (3000000000, 2, 3), (0.5, 16777217, 3):
        for encoding, lead in ("utf-8", ""), ("utf-8-sig", ""), ("utf-16", ""), ("utf-8", "\n"):
            Path("a.asc").write_bytes((lead + head + "{} {}\r\n-9999 {}".format(*cells)).encode(encoding))
            assert_same(calc("a", dict(a="a.asc")).ravel(), [*cells[:2], np.nan, cells[2]], (cells, encoding))
    write("a.prj", crs_of("EPSG:32633").ExportToWkt(["FORMAT=WKT1_ESRI"]))
    answered("a", dict(a="a.asc"), output="out.tif")
    result = gdal.Open("out.tif")
    assert result.GetGeoTransform() == (0, 10, 0, 20, 0, -10) and "33N" in result.GetProjection()
    for body, cause in ("1 2 3", "has 3"), ('""\n1 2 3', "has 3"), ("1 2 3 4 5", "has 5"), ("1 2\n3 x", ":8: 'x'"):
        assert cause in ask("a", dict(a=write("a.asc", head + body)), stats=True)["error"]


def test_a_changed_sidecar_is_read_again():
    assert answered("a", dict(a=raster("a.tif", CELLS)), stats=True)["count"] == CELLS.size
    write("a.tif.aux.xml",
          '<PAMDataset><PAMRasterBand band="1"><NoDataValue>7</NoDataValue></PAMRasterBand></PAMDataset>')
    assert answered("a", dict(a="a.tif"), stats=True)["count"] == (CELLS != 7).sum()


def test_a_scale_must_be_settled():
    def scaled(dataset):
        for number in 1, 2:
            dataset.GetRasterBand(number).SetScale(0.25 * number)
            dataset.GetRasterBand(number).SetOffset(-1)

    inputs = dict(a=raster("a.tif", np.dstack([CELLS, CELLS]), 7, edit=scaled))
    assert "--scale" in ask("a", inputs, stats=True)["error"]
    assert_same(calc("a", inputs, scale="stored"), cells_of("a.tif"))
    assert_same(calc("a", inputs, scale="apply"), cells_of("a.tif") * [0.25, 0.5] - 1)
    assert_same(calc("a", dict(a="a.tif:2"), scale="apply"), cells_of("a.tif")[..., 1] * 0.5 - 1)
    refused("--scale", "matmul", "a.tif", "a.tif")


def test_other_grids_are_refused_or_aligned():
    y, x = np.mgrid[:70, :300]
    smooth = (np.sin(x / 9) * np.cos(y / 7) * 100).astype("f4")
    smooth[20:30, 100:140] = -999
    first = raster("z.tif", CELLS)
    others = [raster("shifted.tif", smooth, -999, grid=(500033, 10, 0, 4099987, 0, -10)),
              raster("coarse.tif", smooth[::2, ::2], mask=VALID[::2, ::2], grid=(500001, 20, 0, 4100001, 0, -20)),
              raster("degrees.tif", smooth, -999, grid=(14.999, 1e-4, 0, 37.047, 0, -1e-4), crs="EPSG:4326")]
    for name in others:
        assert "--align" in ask("z + b", dict(z=first, b=name), stats=True)["error"]
        for how in "nearest", "bilinear":
            warped = gdal.Warp("", name, format="MEM", dstSRS="EPSG:32633", width=300, height=70, errorThreshold=0,
                               outputBounds=(500000, 4099300, 503000, 4100000), dstNodata=-5555,
                               resampleAlg=how.removesuffix("est"))
            answered("b + 0 * z", dict(z=first, b=name), align=how, output="out.tif")
            agrees = np.isclose(cells_of("out.tif"), cells_of(warped), atol=0.05, equal_nan=True)
            assert agrees.mean() > 0.998 and gdal.Open("out.tif").GetGeoTransform() == GRID, (name, how, agrees.mean())
    assert_same(calc("b + 0 * z", dict(z=first, b="shifted.tif"), align="ignore"), cells_of("shifted.tif"))
    answered("b", dict(z=first, b="shifted.tif"), align="nearest", output="out.tif")
    assert gdal.Open("out.tif").GetGeoTransform() == GRID
    for align in "nearest", "ignore":
        assert "--force" in ask("z + b", dict(z=first, b="shifted.tif"), align=align, output="shifted.tif")["error"]
    gdal.BuildVRT("z.vrt", [first])
    assert "--force" in ask("z", dict(z="z.vrt"), output=first)["error"]
    points = raster("points.tif", CELLS, grid=None, edit=with_control_points)
    assert "--align" in ask("a + b", dict(a=first, b=points), stats=True)["error"]
    assert_same(calc("a + b", dict(a=points, b=points)), 2.0 * CELLS)


def test_gaps_are_nan_in_a_product():
    np.save("ones.npy", np.ones(300))
    ok("matmul", raster("a.tif", CELLS, 7), "ones.npy", "-o", "sums.npy")
    assert_same(np.load("sums.npy"), cells_of("a.tif").sum(1))


def test_damage_is_an_error():
    file = Path(raster("a.tif", CELLS, options=["COMPRESS=DEFLATE"])).read_bytes()
    Path("cut.tif").write_bytes(file[:len(file) // 2])
    write("cut.asc", Path(raster("a.asc", CELLS, driver="AAIGrid")).read_text()[:3000])
    Path("cut.nc").write_bytes(Path(raster("a.nc", CELLS, driver="netCDF")).read_bytes()[:15000])
    write(raster("sidecar.tif", CELLS) + ".aux.xml", "<PAMDataset><PAMRasterBand")
    for name in "cut.tif", "cut.asc", "cut.nc", "sidecar.tif":
        assert name in ask("a", dict(a=name), stats=True)["error"]


def test_a_vrt_reads_only_local_files():
    class Recorder(http.server.BaseHTTPRequestHandler):
        def handle(self):
            visits.append(self.client_address)

    visits: list = []
    server = http.server.HTTPServer(("127.0.0.1", 0), Recorder)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/a.tif"
    vrt = ('<VRTDataset rasterXSize="2" rasterYSize="2"><SRS>{}</SRS><VRTRasterBand band="1"><SimpleSource>'
           '<SourceFilename relativeToVRT="1">{}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>')
    write("inner.vrt", vrt.format("", "/vsicurl/" + url))
    for source in url, "inner.vrt", f'NETCDF:"{url}":rain', "/vsis3/bucket/a.tif", "missing.tif":
        assert "not a local file" in ask("a", dict(a=write("a.vrt", vrt.format("", source))), stats=True)["error"]
    ask("a", dict(a=write("a.vrt", vrt.format(url, raster("a.tif", CELLS)))), stats=True)
    server.shutdown()
    assert not visits


def test_a_gdal_that_does_not_load_is_reported_with_its_package():
    for version in range(28, 49):
        write(f"libgdal.so.{version}", "")
    folders = [os.getcwd(), *os.environ.get("LD_LIBRARY_PATH", "").split()]
    hidden = dict(env={**os.environ, "LD_LIBRARY_PATH": ":".join(folders)})
    outcome = run("calc", "a", "a=" + raster("a.tif", CELLS), "--stats", "--no-server", **hidden)
    assert outcome.returncode == 1 and "gdal-bin" in outcome.stderr, outcome.stderr
    assert "does not load" in outcome.stderr and "file too short" in outcome.stderr, outcome.stderr
    outcome = run("imgproc", "--device", "cpu", "a.tif", "-o", "b.tif", **hidden)
    assert outcome.returncode == 0 and "gdal-bin" in outcome.stderr, outcome.stderr
    assert_same(cells_of("b.tif"), CELLS)
    assert "lose its georeferencing" in run("imgproc", "--device", "cpu", "a.tif", "a.tif", **hidden).stderr
