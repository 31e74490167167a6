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

void check_with_codec_tools(const std::string& name) {
  if (Sandbox().has_or_skip("type heif-enc avifenc cjxl pngquant")) check_script(name);
}

TEST_CASE("HEIC, AVIF and JPEG XL agree with their own tools") { check_with_codec_tools("modern_formats.py"); }
TEST_CASE("so do the corpus's HEIC, AVIF and JPEG XL files [slow]") {
  if (corpus_or_skip()) check_with_codec_tools("modern_corpus.py");
}
TEST_CASE("an animation keeps its frames, delays and plays") { check_with_codec_tools("animations.py"); }
TEST_CASE("an animation is streamed [memory]") { check_with_python("pictures/long_animation.py"); }
TEST_CASE("palettes and optimised JPEG are small, and right") { check_with_codec_tools("small_files.py"); }
TEST_ON_BOTH_PATHS("gravity, pads and overlays agree with NumPy") { check_with_python("pictures/layout.py"); }

void check_with(const std::string& needs, const std::string& script) {
  if (Sandbox().has_or_skip(needs)) check_with_python("pictures/" + script);
}

constexpr auto scikit_image = "for one in $(type -aP python3); do $one -c 'import skimage' && exit; done; false";

TEST_ON_BOTH_PATHS("corrections follow their formulas") { check_with(scikit_image, "corrections.py"); }
TEST_ON_BOTH_PATHS("video agrees with NumPy and ffmpeg") {
  check_with(std::string("type ffmpeg && ") + scikit_image, "video.py");
}
TEST_ON_BOTH_PATHS("compare agrees with scikit-image") {
  check_with(std::string("type exiftool && ") + scikit_image, "comparison.py");
}
TEST_CASE("a sheet and a terminal show the results") { check_with("type sixel2png", "viewing.py"); }
TEST_CASE("info agrees with Pillow and NumPy") { check_script("inspection.py"); }

}  // namespace
}  // namespace gpuc::test
