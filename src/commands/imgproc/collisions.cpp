#include "commands/imgproc/collisions.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace gpuc::imgproc {
namespace {

namespace fs = std::filesystem;

// Says which names are the same file, through any links and dots. It remembers folders, since few serve many files.
class Identities {
 public:
  explicit Identities(const Invocation& call) : call_(call) {}

  std::string of(const std::string& name) {
    const fs::path path = fs::absolute(call_.resolve(name));
    std::error_code error;
    if (fs::is_symlink(path, error)) return real(path);
    const auto [folder, is_new] = folders_.try_emplace(path.parent_path());
    if (is_new) folder->second = real(path.parent_path());
    return folder->second / path.filename();
  }

 private:
  static fs::path real(const fs::path& path) {
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(path, error);
    return error ? path.lexically_normal() : resolved;
  }

  const Invocation& call_;
  std::map<std::string, fs::path> folders_;
};

// Stands for {index}, whose value shifted when the outputs joined the list. No file's name has it.
constexpr std::string_view any_index = "\x01";

// The name itself, and the name with each number that could be an index replaced.
std::vector<std::string> with_any_index(const std::string& name, std::size_t most) {
  constexpr std::string_view digits = "0123456789";
  std::vector<std::string> patterns{name};
  for (std::size_t start = 0; (start = name.find_first_of(digits.substr(1), start)) != std::string::npos; ++start) {
    for (std::size_t end = start + 1; end <= name.size(); ++end) {
      const std::string index = name.substr(start, end - start);
      if (parse_count(index).value_or(SIZE_MAX) > most) break;
      patterns.push_back(std::string(name).replace(start, index.size(), any_index));
    }
  }
  return patterns;
}

}  // namespace

void refuse_collisions(const std::vector<Task>& tasks, const Invocation& call) {
  Identities identities(call);
  std::map<std::string, const Task*> writers;
  for (const Task& task : tasks) {
    const auto [other, is_new] = writers.try_emplace(identities.of(task.output), &task);
    if (!is_new) {
      fail_usage(
          "{} and {} would both be written to {}; a template with {{dir}}, {{ext}} or {{index}} keeps them apart",
          other->second->input, task.input, task.output);
    }
  }
  for (const Task& task : tasks) {
    const auto writer = writers.find(identities.of(task.input));
    if (writer != writers.end() && writer->second != &task) {
      fail_usage(
          "the result of {} would replace {}, which is also an input; if an earlier run made it, add --skip-existing",
          writer->second->input, task.input);
    }
  }
}

void drop_earlier_outputs(std::vector<Source>& sources, const OutputNamer& output_of, const Invocation& call) {
  Identities identities(call);
  std::multimap<std::string, std::string> inputs_by_output;
  for (const Source& source : sources)
    inputs_by_output.emplace(identities.of(output_of(source, std::string(any_index))), identities.of(source.path));
  const std::size_t count = sources.size();
  std::erase_if(sources, [&](const Source& source) {
    const std::string self = identities.of(source.path);
    return std::ranges::any_of(with_any_index(self, count), [&](const std::string& name) {
      const auto [first, last] = inputs_by_output.equal_range(name);
      return std::any_of(first, last, [&](const auto& entry) { return entry.second != self; });
    });
  });
}

}  // namespace gpuc::imgproc
