"""Rasters, written and read by GDAL."""
import numpy as np
from osgeo import gdal, gdal_array, osr

gdal.UseExceptions()
gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES")
GRID = (500000, 10, 0, 4100000, 0, -10)


def raster(name, cells, nodata=None, mask=None, grid=GRID, crs="EPSG:32633", driver="GTiff", options=(), edit=None):
    """`cells` is height x width, or that x bands. `edit` may change the dataset before it is written."""
    cells = np.atleast_3d(cells)
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(cells.dtype)
    dataset = gdal.GetDriverByName("MEM").Create("", cells.shape[1], cells.shape[0], cells.shape[2], kind)
    if grid:
        dataset.SetGeoTransform(grid)
        dataset.SetProjection(crs_of(crs).ExportToWkt(["FORMAT=WKT2_2018"]))
    for i in range(cells.shape[2]):
        dataset.GetRasterBand(i + 1).WriteArray(cells[..., i])
        if nodata is not None:
            dataset.GetRasterBand(i + 1).SetNoDataValue(nodata)
    if mask is not None:
        dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
        dataset.GetRasterBand(1).GetMaskBand().WriteArray(mask * 255)
    if edit:
        edit(dataset)
    gdal.GetDriverByName(driver).CreateCopy(name, dataset, options=list(options))
    return name


def crs_of(text):
    crs = osr.SpatialReference()
    crs.SetFromUserInput(text)
    return crs


def cells_of(source):
    """As f64, with NaN wherever GDAL's mask says that there is no data."""
    dataset = gdal.Open(source) if isinstance(source, str) else source
    bands = [dataset.GetRasterBand(i + 1) for i in range(dataset.RasterCount)]
    planes = [np.where(band.GetMaskBand().ReadAsArray() > 0, band.ReadAsArray().astype("f8"), np.nan) for band in bands]
    return planes[0] if len(planes) == 1 else np.dstack(planes)


def with_control_points(dataset):
    points = [gdal.GCP(7 + x / 100, 46 - y / 50, 3, x, y) for x, y in [(0, 0), (20, 1), (2, 15), (25, 18)]]
    dataset.SetGCPs(points, crs_of("EPSG:4326").ExportToWkt())


def with_camera_model(dataset):
    def terms(place, sign=1):
        return " ".join(str(sign if i == place else 0.01 if i == 4 else 0) for i in range(20))

    dataset.SetMetadata(dict(LINE_OFF="10", SAMP_OFF="15", LAT_OFF="46", LONG_OFF="7", HEIGHT_OFF="0", LINE_SCALE="10",
                             SAMP_SCALE="15", LAT_SCALE="0.1", LONG_SCALE="0.1", HEIGHT_SCALE="100",
                             LINE_NUM_COEFF=terms(2, -1), SAMP_NUM_COEFF=terms(1), LINE_DEN_COEFF=terms(0),
                             SAMP_DEN_COEFF=terms(0)), "RPC")


def place_of(name, column, row):
    """Of a point in the raster, by whatever kind of georeferencing it has."""
    dataset = gdal.Open(name)
    options = ["MAX_GCP_ORDER=1", "RPC_PIXEL_ERROR_THRESHOLD=0.000001"]
    return gdal.Transformer(dataset, None, options).TransformPoint(0, column, row)[1][:2]
