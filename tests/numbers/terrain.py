"""calc on rasters: neighbourhoods, stacks of dates, zones, compression and map tiles, judged by GDAL and NumPy."""
import os
import subprocess
import sys
import urllib.error
import urllib.request

import numpy as np
from geo import GRID, cells_of, gdal, raster
from session import Session, same

random = np.random.default_rng(21)


def hills(height, width):
    y, x = np.mgrid[:height, :width]
    return (200 * np.sin(x / 9) * np.cos(y / 7) + random.normal(0, 3, (height, width))).astype("f4")


def test_terrain_is_gdaldems_in_any_tiling():
    cells = hills(90, 110)
    cells[40:46, 50:56] = 7
    cells[10, 20] = -9999
    inputs = dict(a=raster("dem.tif", cells, -9999, grid=(500000, 10, 0, 4100000, 0, -25)))
    with Session("--verify") as ample, Session("--max-memory", "32K") as tight:
        for mode, text, options, allowed in [("slope", "slope(a)", {}, 1e-3), ("aspect", "aspect(a)", {}, 0.02),
                                             ("hillshade", "hillshade(a, 100, z_factor=2)",
                                              dict(azimuth=100, zFactor=2), 1)]:
            wanted = cells_of(gdal.DEMProcessing("", "dem.tif", mode, format="MEM", **options))
            ample.report(text, inputs, output="out.tif")
            got = cells_of("out.tif")
            assert np.array_equal(np.isnan(got), np.isnan(wanted)) and np.nanmax(abs(got - wanted)) <= allowed, mode
            assert np.nanmean(abs(got - wanted)) < 0.01, mode
            same(mode, tight.array(text, inputs), got, 0)
        same("window", ample.array(text, inputs, window=[30, 20, 16, 8]), got[20:28, 30:46], 0)

        ramp = np.tile(np.arange(5, dtype="f4") * 55.66, (5, 1))
        degrees = raster("degrees.tif", ramp, grid=(8, 0.001, 0, 60.0025, 0, -0.001), crs="EPSG:4326")
        assert abs(ample.array("slope(a)", dict(a=degrees))[2, 2] - 45) < 0.01


def test_focal_statistics_skip_gaps_and_a_slice_keeps_its_place():
    cells = random.integers(1, 200, (20, 30, 2), dtype="u1")
    cells[3:8, 4:9] = 0
    inputs = dict(a=raster("a.tif", cells, 0))
    padded = np.pad(np.where(cells == 0, np.nan, cells), ((1, 1), (1, 1), (0, 0)), constant_values=np.nan)
    windows = [padded[y:y + 20, x:x + 30] for y in range(3) for x in range(3)]
    with Session() as calc:
        calc.check("focal_mean(a, 1)", inputs, np.nanmean(windows, 0))
        calc.check("focal_max(a, 1) - shift(a, 1, -1)", inputs, np.nanmax(windows, 0) - padded[:-2, 2:])
        calc.report("a[::-1, 5::2, 0]", inputs, output="out.tif")
    assert gdal.Open("out.tif").GetGeoTransform() == (500045, 20, 0, 4099800, 0, 10)


def test_a_median_composite_of_more_dates_than_can_be_open():
    os.mkdir("dates")
    dates = random.integers(1, 5000, (140, 40, 50), dtype="u2")
    dates[random.random(dates.shape) < 0.4] = 0
    dates[:, 5, 6] = 0
    tiles = ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16", "COMPRESS=DEFLATE"]
    for i, date in enumerate(dates):
        raster(f"dates/{i:03}.tif", date, 0, options=tiles)
    raster("dates/007.tif", np.where(dates[7] == 0, -1, dates[7].astype("i2")), -1)
    values = np.where(dates == 0, np.nan, dates)
    command = "gpuc -q calc 'nanmedian(d, axis=0)' 'd=dates/*.tif' --max-memory 256K --format cog -o out.tif"
    subprocess.run("ulimit -n 600; " + command, shell=True, check=True)
    same("median", cells_of("out.tif"), np.nanmedian(values, 0), 0)
    assert gdal.Open("out.tif").GetGeoTransform() == GRID

    with Session() as calc:
        calc.check("d[-1] - d[0]", dict(d="dates/00[0-3].tif"), values[3] - values[0])
        calc.report("max(d, axis=0, keepdims=True)", dict(d="dates/00*.tif"), output="one.tif")
        assert gdal.Open("one.tif").GetGeoTransform() == GRID
        assert "a stack" in calc.ask("d", dict(d="dates/00*.tif"), output="all.tif")["error"]
        assert "--force" in calc.ask("d[0]", dict(d="dates/00*.tif"), output="dates/001.tif")["error"]
        raster("dates/003.tif", dates[3], 0, grid=(500100, *GRID[1:]))
        assert "dates/003.tif: it is not on the grid" in calc.error("d[0]", dict(d="dates/00*.tif"))


def test_zones():
    cells, zones = hills(40, 60), random.integers(0, 4, (40, 60), dtype="u1") * 5
    cells[zones == 15] = np.nan
    with Session() as calc:
        report = calc.report("a", dict(a=raster("a.tif", cells)), zones=raster("zones.tif", zones, 0),
                             window=[5, 0, 50, 30])
        assert "whole numbers" in calc.error("a", dict(a="a.tif"), zones="a.tif")
    assert [(zone["zone"], zone["count"] > 0) for zone in report["zones"]] == [(5, True), (10, True), (15, False)]
    for zone in report["zones"][:2]:
        own = cells[:30, 5:55][zones[:30, 5:55] == zone["zone"]].astype("f8")
        same(zone, np.array([zone[key] for key in ("count", "min", "mean", "std")]),
             [own.size, own.min(), own.mean(), own.std()])


def test_what_would_mislead_or_lose_cells_is_refused():
    inputs = dict(a=raster("a.tif", hills(20, 30)))
    zones = raster("zones.tif", np.ones((20, 30), "u1"))
    with Session() as calc:
        assert "scale=" in calc.error("slope(a.reshape(10, 2, 15, 2).mean((1, 3)))", inputs)
        assert "not a slice" in calc.error("a[10:]", inputs, size=5)
        assert "nope" in calc.error("nope", inputs, size=5)
        assert "uses an input" in calc.error("1 + 2", inputs, size=5)
        assert "off the zones" in calc.error("a[::-1]", inputs, zones=zones)
        assert "--force" in calc.ask("a[:5]", inputs, output="a.tif")["error"]
        assert "--force" in calc.ask("a", inputs, size=5, output="a.tif")["error"]
        assert "--force" in calc.ask("a", inputs, zones=zones, output=zones)["error"]
        open("t.csv", "w").write("x,y\n1,2\n3,6\n")
        assert "its headings" in calc.ask("t[:, ::-1]", dict(t="t.csv"), output="t.csv")["error"]
        calc.report("t - t.mean(0)", dict(t="t.csv"), output="t.csv")
    assert open("t.csv").read() == "x,y\n-1,-2\n1,2\n"


def test_compression_and_bands():
    cells = random.integers(1, 99, (600, 20, 4), dtype="u2")
    inputs = dict(a=raster("a.tif", cells, 1) + ":4,3,2")
    with Session() as calc:
        cases = (dict(compress="zstd"), "ZSTD"), (dict(compress="lzw"), "LZW"), (dict(format="cog"), "DEFLATE")
        for more, name in cases:
            calc.report("a", inputs, output="out.tif", **more)
            same(name, cells_of("out.tif"), cells_of("a.tif")[..., [3, 2, 1]], 0)
            assert gdal.Open("out.tif").GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") == name
        dataset = gdal.Open("out.tif")
        assert dataset.GetMetadataItem("LAYOUT", "IMAGE_STRUCTURE") == "COG"
        assert dataset.GetRasterBand(1).GetOverviewCount()
        assert "TIFF" in calc.error("a", inputs, compress="lzw")


def with_overviews(name, cells):
    dataset = gdal.Open(raster(name, cells), gdal.GA_Update)
    dataset.BuildOverviews("AVERAGE", [2, 4])
    return name


def test_a_size_uses_overviews():
    cells = hills(64, 96)
    inputs = dict(a=with_overviews("a.tif", cells))
    quarter = cells.reshape(16, 4, 24, 4).mean((1, 3))
    with Session() as calc:
        calc.check("a", inputs, np.pad(quarter[8:, 16:], ((0, 8), (0, 8)), constant_values=np.nan),
                   window=[64, 32, 64, 64], size=16)
        calc.check("a", dict(a=cells), cells[1:30:3, 7:36:3], window=[6, 0, 30, 30], size=[10, 10])
        calc.check("a - max(a)", inputs, (cells - cells.max())[:4, 8:12].repeat(2, 0).repeat(2, 1),
                   window=[8, 0, 4, 4], size="8x8")
        calc.report("a", inputs, window=[64, 32, 32, 32], size=8, output="out.tif")
    assert gdal.Open("out.tif").GetGeoTransform() == (500640, 40, 0, 4099680, 0, -40)


def test_the_tile_server():
    cells = hills(300, 500)
    script = os.path.join(os.path.dirname(__file__), "../../samples/tile_server.py")
    command = [sys.executable, script, "--port", "0", "a=" + with_overviews("a.tif", cells)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        address = server.stdout.readline().split()[-1]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def get(path, **headers):
            try:
                with opener.open(urllib.request.Request(address + path, headers=headers)) as answer:
                    gdal.FileFromMemBuffer("/vsimem/tile.png", answer.read())
                    return gdal.Open("/vsimem/tile.png").ReadAsArray()
            except urllib.error.HTTPError as error:
                return error.code

        try:
            assert address.startswith("http://127.0.0.1:")
            grey, _, _, alpha = get("1/1/0.png?expression=a%2B256&colormap=gray&range=0:512")
            assert abs(grey[:, :244] - (cells[:256, 256:] + 256) / 2).max() <= 1.01
            assert alpha[:, :244].all() and not alpha[:, 244:].any()
            assert get("0/0/0.png?expression=hillshade(a)")[3].astype(bool).sum() == 148 * 248
            assert [get("1/0/0.png?expression=b"), get("1/2/0.png?expression=a"), get("x")] == [400, 404, 404]
            assert get("0/0/0.png?expression=a", Host="example.org") == 403
        finally:
            server.terminate()
