// imgproc on files that other programs wrote, judged by other programs. Each script has a part of that.

#include "support/check.hpp"
#include "support/numpy.hpp"

namespace gpuc::test {
namespace {

void check_script(const std::string& name) {
  if (Sandbox().has_or_skip("exiftool -ver && convert -version")) check_with_python("pictures/" + name);
}

TEST_CASE("colour is what the file says it is") { check_script("colour.py"); }
TEST_CASE("a whole file is read, and a damaged one is not") { check_script("whole_files.py"); }
TEST_CASE("floats and wide integers are kept, or refused with a range") { check_script("ranges.py"); }
TEST_CASE("a position leaves every place that can hold it") { check_script("positions.py"); }
TEST_CASE("metadata is true of the result") { check_script("reframing.py"); }
TEST_CASE("an edit in place loses nothing") { check_script("in_place.py"); }
TEST_CASE("lists, stacks and archives agree with separate runs, NumPy and tarfile") { check_script("datasets.py"); }

}  // namespace
}  // namespace gpuc::test
