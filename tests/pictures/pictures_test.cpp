// imgproc on files that other programs wrote, judged by other programs. Each test runs a Python script in this folder.

#include "support/check.hpp"
#include "support/numpy.hpp"

namespace gpuc::test {
namespace {

// The test is skipped unless the shell command `needs` succeeds.
void check_with(const std::string& needs, const std::string& script) {
  if (Sandbox().has_or_skip(needs)) check_with_python("pictures/" + script);
}

void check_script(const std::string& name) { check_with("exiftool -ver && convert -version", name); }

TEST_CASE("each way to declare a colour space is honoured") { check_script("colour.py"); }
TEST_CASE("a whole file is read, and a damaged one is not") { check_script("whole_files.py"); }
TEST_CASE("floats and wide integers are kept, or refused with a range") { check_script("ranges.py"); }
TEST_CASE("a GPS position is removed from every kind of metadata") { check_script("positions.py"); }
TEST_CASE("metadata follows crops, turns and resizes") { check_script("reframing.py"); }
TEST_CASE("an edit in place loses nothing") { check_script("in_place.py"); }
TEST_CASE("lists, stacks and archives agree with separate runs, NumPy and tarfile") { check_script("datasets.py"); }

void check_with_codec_tools(const std::string& name) {
  if (Sandbox().has_or_skip("type heif-enc avifenc cjxl pngquant")) check_script(name);
}

TEST_CASE("HEIC, AVIF and JPEG XL agree with their own tools") { check_with_codec_tools("modern_formats.py"); }
TEST_CASE("the corpus's HEIC, AVIF and JPEG XL files agree with their own tools [slow]") {
  if (corpus_or_skip()) check_with_codec_tools("modern_corpus.py");
}
TEST_CASE("an animation keeps its frames, delays and plays") { check_with_codec_tools("animations.py"); }
TEST_CASE("an animation is streamed [memory]") { check_with_python("pictures/long_animation.py"); }
TEST_CASE("palettes and optimised JPEG are small, and right") { check_with_codec_tools("small_files.py"); }
TEST_ON_BOTH_PATHS("gravity, pads and overlays agree with NumPy") { check_with_python("pictures/layout.py"); }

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
