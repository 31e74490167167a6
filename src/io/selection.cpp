#include "io/selection.hpp"

#include <algorithm>

#include <glob.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/buffer_name.hpp"

namespace gpuc {
namespace {

bool names_file(const std::string& path, const Invocation& call) {
  std::error_code ignored;
  return path == "-" || buffer_name(path) || std::filesystem::exists(call.resolve(path), ignored);
}

bool has_wildcard(std::string_view path) { return path.find_first_of("*?[") != std::string_view::npos; }

std::string escape_wildcards(const std::string& folder) {
  std::string escaped;
  for (const char letter : folder)
    escaped += has_wildcard({&letter, 1}) || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  return escaped;
}

}  // namespace

SelectedPath split_input(const std::string& path, const Invocation& call) {
  return split_after_file(path, [&](const std::string& file) { return names_file(file, call); });
}

SelectedPath split_after_file(const std::string& path, const std::function<bool(const std::string&)>& exists) {
  if (path.find(':') == std::string::npos || exists(path)) return {path};
  const auto split_at = [&](std::size_t colon) { return SelectedPath{path.substr(0, colon), path.substr(colon + 1)}; };
  for (std::size_t colon = path.rfind(':'); colon != std::string::npos && colon > 0;
       colon = path.rfind(':', colon - 1)) {
    if (exists(path.substr(0, colon))) return split_at(colon);
  }
  // A pattern, or a file that is missing.
  for (std::size_t colon = path.find(':'); colon != std::string::npos; colon = path.find(':', colon + 1)) {
    if (!extension_of(path.substr(0, colon)).empty()) return split_at(colon);
  }
  return {path};
}

SelectedPath split_output(const std::string& path) {
  const std::string lower = lower_case(path);
  for (const std::string_view ending : {".npz:", ".safetensors:"}) {
    const std::size_t at = lower.find(ending);
    if (at != std::string::npos) return {path.substr(0, at + ending.size() - 1), path.substr(at + ending.size())};
  }
  return {path};
}

std::optional<std::vector<std::string>> expand_pattern(const std::string& pattern, const Invocation& call) {
  if (!has_wildcard(pattern) || names_file(pattern, call)) return std::nullopt;
  const bool is_relative = !pattern.starts_with('/') && !call.working_directory.empty();
  const std::string folder = is_relative ? (call.working_directory / "").string() : "";
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&matches, globfree);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only the expansion of ~ is, and that is not asked for.
  if (glob((escape_wildcards(folder) + pattern).c_str(), GLOB_NOSORT, nullptr, &matches) != 0)
    fail("{}: no file matches", pattern);
  std::vector<std::string> paths;
  for (const char* match : std::span(matches.gl_pathv, matches.gl_pathc)) paths.emplace_back(match + folder.size());
  std::ranges::sort(paths);
  return paths;
}

}  // namespace gpuc
