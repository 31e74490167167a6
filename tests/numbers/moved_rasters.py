"""imgproc: a cell lies where it did before it was cropped, turned or resized."""
import os

import numpy as np
from osgeo import gdal

from arrays import assert_same, ok, run, write
from geo import GRID, cells_of, place_of, raster, with_camera_model, with_control_points

NUMBERED = np.arange(18 * 30, dtype="u2").reshape(18, 30)


def test_each_cell_keeps_its_place():
    for name in [raster("grid.tif", NUMBERED, grid=(5e5, 8, 6, 4e6, 6, -8), options=["ENDIANNESS=BIG"]),
                 raster("points.tif", NUMBERED, grid=None, edit=with_control_points),
                 raster("camera.tif", NUMBERED, grid=None, edit=with_camera_model),
                 raster("world.png", NUMBERED, driver="PNG", options=["WORLDFILE=YES"])]:
        for options in "--crop 12x9+5+3 --rotate 90 --flip v", "--flip h --resize 6x6^ --filter nearest":
            assert run("imgproc", *options.split(), name, "-o", "out.tif").stderr == ""
            row, column = divmod(cells_of("out.tif")[4, 2], 30)
            wanted = place_of(name, column + 0.5, row + 0.5)
            assert np.allclose(place_of("out.tif", 2.5, 4.5), wanted, rtol=0, atol=1e-6), (name, options)


def test_georeferencing_survives_an_edit_in_place_and_a_pipe():
    raster("a.tif", NUMBERED, 5)
    ok("imgproc", "--crop", "9x9+2+0", "a.tif", "a.tif")
    with open("a.tif") as piped:
        assert run("imgproc", "-", "-o", "b.tif", stdin=piped).returncode == 0
    result = gdal.Open("b.tif")
    assert result.GetGeoTransform() == (GRID[0] + 20, *GRID[1:]) and "33N" in result.GetProjection()
    assert_same(cells_of("b.tif"), np.where(NUMBERED == 5, np.nan, NUMBERED)[:9, 2:11])


def test_georeferencing_is_dropped_on_request_or_with_a_warning():
    raster("a.tif", NUMBERED)
    assert run("imgproc", "--metadata", "no-gps", "a.tif", "-o", "b.tif").stderr == ""
    assert gdal.Open("b.tif").GetGeoTransform(can_return_null=True) is None
    assert "georeferencing is left out" in run("imgproc", "a.tif", "-o", "b.png").stderr


def test_a_mask_and_a_sidecars_nodata_value_follow_the_pixels():
    valid = NUMBERED % 7 > 0
    write("aux.tif.aux.xml",
          '<PAMDataset><PAMRasterBand band="1"><NoDataValue>0</NoDataValue></PAMRasterBand></PAMDataset>')
    os.rename(raster("plain.tif", NUMBERED * valid), "aux.tif")
    masked = [raster(f"{kind}.tif", NUMBERED.astype(kind), mask=valid) for kind in ("u2", "f4", "i2", "i4")]
    gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", "NO")
    masked.append(raster("beside.tif", NUMBERED, mask=valid))
    gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES")
    for name in "aux.tif", *masked:
        assert run("imgproc", "--flip", "h", name, "-o", "out.tif").stderr == ""
        assert_same(np.atleast_3d(cells_of("out.tif"))[..., 0], cells_of(name)[:, ::-1], name)


def test_a_nodata_value_is_stretched_with_narrow_samples():
    ok("imgproc", raster("a.tif", NUMBERED, 2, options=["NBITS=12"]), "-o", "out.tif")
    assert_same(np.isnan(cells_of("out.tif")), NUMBERED == 2)


def test_a_sidecars_scale_is_kept_and_old_overviews_are_not():
    raster("a.tif", NUMBERED)
    write("a.tif.aux.xml", '<PAMDataset><PAMRasterBand band="1"><Scale>0.5</Scale></PAMRasterBand></PAMDataset>')
    ok("imgproc", "--flip", "h", "a.tif", "-o", "out.tif")
    result = gdal.Open("out.tif")
    assert result.GetRasterBand(1).GetScale() == 0.5
    result.BuildOverviews("nearest", [2])
    del result
    ok("imgproc", "--flip", "h", "out.tif", "out.tif")
    assert not os.path.exists("out.tif.ovr")
