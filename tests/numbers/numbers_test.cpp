// calc, run and matmul on files that other programs wrote, judged by NumPy, Python's integers, Pillow and GDAL.

#include "support/check.hpp"
#include "support/numpy.hpp"

namespace gpuc::test {
namespace {

void check_with_gdal(const std::string& name) {
  if (Sandbox().has_or_skip("python3 -c 'import osgeo.gdal, PIL'")) check_with_python("numbers/" + name);
}

TEST_CASE("a table's header and index are chosen by options") { check_with_python("numbers/tables.py"); }
TEST_CASE("imgproc moves georeferencing with the pixels") { check_with_gdal("moved_rasters.py"); }

TEST_SUITE("device") {
  TEST_CASE("integers are exact through 64 bits") { check_with_python("numbers/integers.py"); }
  TEST_CASE("literals, special values and gaps are as in NumPy") { check_with_python("numbers/floats.py"); }
  TEST_CASE("a picture gives its stored values") { check_with_python("numbers/stored.py"); }
  TEST_CASE("an array that replaces its input loses nothing") { check_with_python("numbers/in_place.py"); }
  TEST_CASE("reductions, slices and products are NumPy's") { check_with_python("numbers/reductions.py"); }
  TEST_CASE("random expressions of reductions, slices and products agree with NumPy [slow]") {
    if (Sandbox().has_or_skip("python3 -c 'import scipy'")) check_with_python("numbers/random_arrays.py");
  }
  TEST_CASE("containers, named columns and patterns are inputs [slow]") { check_with_python("numbers/containers.py"); }
  TEST_CASE("terrain, composites, zones and tiles agree with GDAL [slow]") { check_with_gdal("terrain.py"); }
  TEST_CASE("rasters are read as GDAL reads them [slow]") { check_with_gdal("rasters.py"); }
  TEST_CASE("GDAL reads back the cells, no-data and georeferencing of a result [slow]") {
    check_with_gdal("written_rasters.py");
  }

  TEST_CASE("the corpus's rasters have GDAL's cells and statistics [slow]") {
    if (corpus_or_skip()) check_with_gdal("corpus.py");
  }
}

}  // namespace
}  // namespace gpuc::test
