// Backward compatibility: files that users stored with a release still work.
// gpuc 0.1.0 wrote the files in released/, so never regenerate them with a later version.
// The exceptions are the inputs: in.ppm (a small samples/lake.png), film.cube and requests.jsonl.

#include <nlohmann/json.hpp>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "support/check.hpp"
#include "support/device.hpp"
#include "support/picture.hpp"

namespace gpuc::test {
namespace {

struct Released : Sandbox {
  Released() { std::filesystem::copy(source_folder() / "tests/project/released", path("old")); }
};

std::string tuning_file_name(const std::string& device, const std::string& driver) {
  return Digest().add(device).add(driver).hex() + ".json";
}

TEST_SUITE("device") {
  TEST_CASE("a preset of the first release, with every key, gives the picture that it gave") {
    const Released box;
    imgproc_ok(box, "--preset old/preset.toml old/in.ppm new.png");
    CHECK(distance(load(box, "new.png"), load(box, "old/preset.png")) <= 2 * tolerance(Depth::U16));
  }

  TEST_CASE("requests of the first release get the answers and files that they got") {
    const Released box;
    if (!box.has_or_skip("type gdalinfo")) return;
    box.write("in.ppm", box.read("old/in.ppm"));
    const std::string answers = box.ok({"calc", "--request", "-"}, box.read("old/requests.jsonl")).out;
    const std::string old_answers = box.read("old/answers.jsonl");
    const std::vector<std::string_view> lines = split(trim(answers), '\n');
    REQUIRE(lines.size() == 2);
    for (std::size_t i = 0; const std::string_view old_line : split(trim(old_answers), '\n')) {
      const nlohmann::json got = nlohmann::json::parse(lines.at(i++));
      const nlohmann::json wanted = nlohmann::json::parse(old_line);
      for (const auto& item : wanted.items()) {
        if (item.value().is_number_float()) {
          CHECK(got.at(item.key()).get<double>() == doctest::Approx(item.value().get<double>()));
        } else if (item.key() != "device") {
          CHECK(got.at(item.key()) == item.value());
        }
      }
    }
    CHECK(distance(load(box, "tile.png"), load(box, "old/tile.png")) <= 2);
    CHECK(box.ok({"calc", "a", "a=half.tif"}).out == box.ok({"calc", "a", "a=old/half.tif"}).out);
  }

  TEST_CASE("a tuning file of the first release is found, and its tilings are used") {
    Released box;
    const std::string name = "5cf76e9bae1bdda87fedeab6c773f245.json";
    const nlohmann::json stored = nlohmann::json::parse(box.read("old/" + name));
    CHECK(tuning_file_name(stored.at("device"), stored.at("driver")) == name);

    const DeviceInfo device = shared_gpu().info();
    box.environment["GPUC_CACHE_DIR"] = box.path("cache");
    box.write("cache/tuning/" + tuning_file_name(device.name, device.driver), box.read("old/" + name));
    CHECK(box.ok(words_of("matmul -v --verify --kernel plain --n 128")).err == Holding{"tiling: from"});
  }
}

}  // namespace
}  // namespace gpuc::test
