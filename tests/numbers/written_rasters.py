"""Writing: GDAL reads back the cells, the no-data cells and the georeferencing."""
import os
import subprocess

import numpy as np
from osgeo import gdal

from arrays import answered, assert_same, ok, random, refused, write
from geo import GRID, cells_of, crs_of, place_of, raster, with_camera_model, with_control_points

CELLS = random.integers(0, 120, (20, 30)).astype("u1")


def test_every_type_keeps_its_gaps():
    raster("a.tif", CELLS, 7)
    for kind in "u8 u16 i16 u32 i32 i64 f16 f32 f64".split():
        answered("a + 8", dict(a="a.tif"), dtype=kind, output="out.tif")
        assert_same(cells_of("out.tif"), cells_of("a.tif") + 8, kind)
        answered("a - a + 7", dict(a="a.tif"), dtype=kind, output="out.tif")
        assert_same(cells_of("out.tif"), cells_of("a.tif") * 0 + 7, kind)


def test_a_result_that_gdal_would_take_for_nodata_stays_valid():
    answered("a * 0 + 254.99998", dict(a=raster("a.tif", np.float32(CELLS), 255)), output="out.tif")
    assert np.isfinite(cells_of("out.tif")).all()


def test_a_late_collision_with_nodata_restarts_the_file():
    cells = np.ones((1500, 1000), "i2")
    cells[0, 0], cells[-1, -1] = -9999, -9998
    raster("a.tif", cells, -9999)
    with open("piped.tif", "w") as file:
        subprocess.run("gpuc -q calc a-1 a=a.tif --format tif | cat", shell=True, stdout=file, check=True)
    answered("a - 1", dict(a="a.tif"), dtype="i16", output="out.tif")
    for name in "piped.tif", "out.tif":
        assert_same(cells_of(name), cells_of("a.tif") - 1, name)


def test_a_window_keeps_its_georeferencing():
    def as_points(dataset):
        dataset.SetMetadataItem("AREA_OR_POINT", "Point")

    for name in [raster("rotated.tif", CELLS, grid=(5e5, 8, 6, 4e6, 6, -8)), raster("p.tif", CELLS, edit=as_points),
                 raster("points.tif", CELLS, grid=None, edit=with_control_points),
                 raster("camera.tif", CELLS, grid=None, edit=with_camera_model),
                 raster("world.png", CELLS, driver="PNG", options=["WORLDFILE=YES"])]:
        answered("a", dict(a=name), window=[4, 3, 10, 10], output="out.tif")
        assert np.allclose(place_of("out.tif", 2, 5), place_of(name, 6, 8), rtol=0, atol=1e-6), name


def test_any_coordinate_system_survives():
    for crs in "EPSG:4326", "EPSG:3857", "+proj=laea +lat_0=12 +lon_0=34", "+proj=eqearth +lon_0=11", "EPSG:32633":
        answered("a", dict(a=raster("a.tif", CELLS, grid=(1, 0.1, 0, 2, 0, -0.1), crs=crs)), output="out.tif")
        same = gdal.Open("out.tif").GetSpatialRef().IsSame(crs_of(crs), ["IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES"])
        assert same, crs
    assert not os.path.exists("out.tif.aux.xml")


def test_run_passes_on_gaps_and_georeferencing():
    write("k.comp", """layout(local_size_x = 64) in;
        layout(binding = 0) readonly buffer X { float x[]; };
        layout(binding = 1) buffer Y { float y[]; };
        void main() { uint i = gl_GlobalInvocationID.x; if (i < y.length()) y[i] = x[i] == 7 ? 50 : x[i] + 1; }""")
    for name in raster("marked.tif", CELLS, 7), raster("masked.tif", CELLS, mask=CELLS != 7):
        ok("run", "k.comp", "--in", f"x={name}", "--out", "y=out.tif:u8")
        assert_same(cells_of("out.tif"), cells_of(name) + 1, name)
        assert gdal.Open("out.tif").GetGeoTransform() == GRID
    ok("run", "k.comp", "--in", "x=marked.tif", "--out", "y=out.tif", "--own-nodata")
    assert_same(cells_of("out.tif"), np.where(CELLS == 7, 50, np.where(CELLS == 6, np.nan, CELLS + 1)))


def test_a_buffer_is_as_good_as_a_file():
    write("k.comp", "layout(local_size_x = 1) in; layout(binding = 0) buffer Y { float y[]; }; void main() {}")
    raster("a.tif", CELLS, mask=CELLS != 7)
    raster("b.tif", CELLS.astype("i2"), 9, grid=(500020, 10, 0, 4100000, 0, -10))
    os.environ["GPUC_SOCKET"] = os.path.abspath("socket")
    ok("serve", "--detach")
    try:
        for name in "ab":
            ok("buffer", "put", name, f"{name}.tif")
        for name, place in ("files", "{}.tif"), ("buffers", "@{}"):
            a, b, c, d = map(place.format, "abcd")
            ok("calc", "a - b + 9", f"a={a}", f"b={b}", "--align", "nearest", "--dtype", "i16", "-o", c)
            ok("run", "k.comp", "--inout", f"y={c},{d}")
            ok("calc", "d", f"d={d}", "-o", f"{name}.tif")
        np.save("w.npy", np.array([1000000000.1]))
        ok("buffer", "put", "w", "w.npy")
        refused("precision", "run", "k.comp", "--inout", "y=@w")
        refused("precision", "calc", "w", "w=@w", "--dtype", "f32", "-o", "@w")
    finally:
        ok("serve", "--stop")
    assert_same(cells_of("buffers.tif"), cells_of("files.tif"))
    assert np.isnan(cells_of("files.tif")[:, :2]).all() and gdal.Open("buffers.tif").GetGeoTransform() == GRID


def test_bands_keep_their_colours_and_are_never_given_others():
    def labels_of(name):
        dataset = gdal.Open(name)
        return [dataset.GetRasterBand(i + 1).GetColorInterpretation() for i in range(dataset.RasterCount)]

    def labelled(labels, kind, **options):
        def edit(dataset):
            for i, label in enumerate(labels):
                dataset.GetRasterBand(i + 1).SetColorInterpretation(label)
        return raster("a.tif", np.dstack([CELLS.astype(kind) + 1] * len(labels)), edit=edit, **options)

    rgb = [gdal.GCI_RedBand, gdal.GCI_GreenBand, gdal.GCI_BlueBand]
    for grid in GRID, None:
        for labels, kind in (rgb, "u2"), (rgb + [gdal.GCI_Undefined], "u1"):
            ok("calc", "a + 1", "a=" + labelled(labels, kind, grid=grid, options=["PHOTOMETRIC=RGB"]), "-o", "a.tif")
            assert labels_of("a.tif") == labels, (grid, kind)
            ok("calc", "a[:, :, ::-1]", "a=a.tif", "-o", "out.tif")
            assert gdal.GCI_RedBand not in labels_of("out.tif"), (grid, kind)
        for labels in rgb + [gdal.GCI_AlphaBand], rgb[::-1]:
            copy = "calc", "a", "a=" + labelled(labels, "u1", grid=grid), "--dtype", "u8", "-o"
            refused("colour labels", *copy, "a.tif")
            ok(*copy, "out.tif")
            assert gdal.GCI_RedBand not in labels_of("out.tif"), (grid, labels)
        ok("calc", "a", "a=a.tif:3,2,1", "--dtype", "u8", "-o", "out.tif")
        assert labels_of("out.tif") == rgb
        refused("another order", "calc", "a", "a=a.tif", "-o", "out.png")
        ok("calc", "a", "a=a.tif:3,2,1", "-o", "out.png")
