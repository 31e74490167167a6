#include "commands/matmul/tuning.hpp"

#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/hash.hpp"
#include "matmul/tuning.hpp"
#include "runtime/json.hpp"
#include "term/progress.hpp"
#include "term/table.hpp"

namespace gpuc {
namespace {

namespace fs = std::filesystem;
using matmul::Tiling;
using matmul::Winner;

constexpr int file_version = 1;
constexpr double tuning_budget_ms = 45000;

constexpr std::array<Named<std::uint32_t Tiling::*>, 5> tiling_keys{{{"down", &Tiling::down},
                                                                     {"across", &Tiling::across},
                                                                     {"workers_down", &Tiling::workers_down},
                                                                     {"workers_across", &Tiling::workers_across},
                                                                     {"depth", &Tiling::depth}}};

// Empty if there is no cache folder.
fs::path tuning_path(Job& job) {
  const Context gpu = job.gpu();
  const fs::path folder = job.call.cache_folder();
  if (folder.empty()) return {};
  return folder / "tuning" / (Digest().add(gpu.info().name).add(gpu.info().driver).hex() + ".json");
}

Json to_json(const std::vector<Winner>& winners, const DeviceInfo& device) {
  Json list = Json::array();
  for (const Winner& winner : winners) {
    if (winner.gflops == 0) continue;
    Json row{{"kernel", winner.kernel->name}, {"dtype", name_of(winner.type)}, {"size", winner.side}};
    for (const auto& [key, member] : tiling_keys) row[key] = winner.tiling.*member;
    row["gflops"] = winner.gflops;
    row["default_gflops"] = winner.default_gflops;
    list.push_back(row);
  }
  return {{"version", file_version}, {"device", device.name}, {"driver", device.driver}, {"winners", list}};
}

std::vector<Winner> parse_winners(const std::string& text) {
  try {
    const Json file = Json::parse(text);
    if (file.at("version") != file_version) fail("it is not of version {}", file_version);
    std::vector<Winner> winners;
    for (const Json& row : file.at("winners")) {
      const std::optional<DType> type = value_named(matmul::named_types, row.at("dtype").get<std::string>());
      if (!type) continue;
      Winner winner{matmul::kernel_named(row.at("kernel").get<std::string>()), *type,
                    row.at("size").get<std::size_t>()};
      for (const auto& [key, member] : tiling_keys) winner.tiling.*member = row.at(key).get<std::uint32_t>();
      winners.push_back(winner);
    }
    return winners;
  } catch (const Json::exception&) {
    fail("it is damaged");
  }
}

std::string as_text(const std::vector<Winner>& winners) {
  using enum Table::Align;
  Table table({Left, Left, Right, Left, Right, Right});
  table.add({"kernel", "type", "size", "tiling", "GFLOP/s", "over default"});
  for (const auto& [kernel, type, side, tiling, gflops, default_gflops] : winners) {
    std::vector<std::string> row{std::string(kernel->name), std::string(name_of(type)), std::to_string(side)};
    if (gflops == 0) {
      row.emplace_back("skipped for lack of time or memory");
    } else {
      row.insert(row.end(), {fmt::format("{}x{} each, {}x{} workers, {} deep", tiling.down, tiling.across,
                                         tiling.workers_down, tiling.workers_across, tiling.depth),
                             fmt::format("{:.1f}", gflops), fmt::format("{:.2f}x", gflops / default_gflops)});
    }
    table.add(row);
  }
  return table.render();
}

}  // namespace

void tune_matmul(Job& job) {
  const fs::path path = tuning_path(job);
  if (path.empty()) fail("there is no cache folder to keep the result in; set GPUC_CACHE_DIR");
  std::error_code ignored;  // Creating the file then says what is wrong.
  fs::create_directories(path.parent_path(), ignored);
  Output output = Output::create(path, path.string());

  std::optional<Progress> progress;
  const std::vector<Winner> winners = matmul::tune(job.gpu(), tuning_budget_ms, job.call.stop, [&](std::size_t cases) {
    if (!progress) progress.emplace(job.log, "cases", cases);
    progress->advance();
  });
  progress.reset();

  Json json = to_json(winners, job.gpu().info());
  output.write(json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  output.commit();
  json["file"] = path.string();
  job.print(job.options.json ? json_line(json) : as_text(winners));
  if (!job.options.json) job.log.notice(fmt::format("stored in {}", path.string()));
}

std::optional<Tiling> stored_tiling(const matmul::KernelEntry& kernel, DType type, const matmul::Dims& dims, Job& job) {
  const fs::path path = tuning_path(job);
  if (std::error_code ignored; !kernel.tilings || !fs::is_regular_file(path, ignored)) return std::nullopt;
  try {
    const std::vector<Winner> winners = parse_winners(normalise_text(read_text_file(path, "the file")));
    const std::optional<Tiling> tiling = matmul::tuned_tiling(winners, kernel, type, dims, job.gpu().info());
    if (tiling) job.log.detail(fmt::format("tiling: from {}", path.string()));
    return tiling;
  } catch (const Error& error) {
    job.log.notice(
        fmt::format("{}: ignored, because {}; 'gpuc matmul --tune' replaces it", path.string(), error.what()));
    return std::nullopt;
  }
}

}  // namespace gpuc
