"""Public GeoTIFFs."""
import glob
import os

import numpy as np
from osgeo import gdal

from arrays import answered, assert_same
from geo import cells_of


def test_each_comes_through_calc_unchanged():
    names = glob.glob(os.environ["GPUC_CORPUS"] + "/geotiff/*.tif")
    assert names
    for name in names:
        wanted = cells_of(name)
        answer = answered("a", dict(a=name), stats=True, output="out.tif")
        assert answer["count"] == np.isfinite(wanted).sum() and np.isclose(answer["sum"], np.nansum(wanted)), name
        assert_same(cells_of("out.tif"), wanted, name)
        before, after = gdal.Open(name), gdal.Open("out.tif")
        assert np.allclose(after.GetGeoTransform(), before.GetGeoTransform(), rtol=1e-14), name
        assert not before.GetProjection() or after.GetSpatialRef().IsSame(before.GetSpatialRef()), name
