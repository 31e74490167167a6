// The rules of docs/architecture.md.

#include <map>
#include <set>

#include "base/text.hpp"
#include "support/check.hpp"
#include "support/files.hpp"

namespace gpuc::test {
namespace {

namespace fs = std::filesystem;
using Layers = std::map<std::string, std::set<std::string>>;

// Each folder, with all that it may use.
Layers layers() {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"base", "base"},
      {"term shader", "base"},
      {"gpu", "shader"},
      {"devices array", "gpu"},
      {"io matmul", "array"},
      {"image pendulum jpeg png view", "io"},
      {"calc", "io matmul"},
      {"library", "matmul"},
      {"runtime", "image term"},
      {"run", "runtime"},
      {"pipeline", "runtime jpeg png"},
      {"commands", "devices matmul pendulum calc view run pipeline"},
      {"serve", "commands"},
      {"cli", "serve"},
  };
  Layers all;
  for (const auto& [folders, uses] : rows) {
    std::set<std::string> below;
    for (const std::string_view used : split(uses, ' ')) below.merge(std::set(all[std::string(used)]));
    for (const std::string_view folder : split(folders, ' ')) {
      std::set<std::string>& allowed = all[std::string(folder)];
      allowed = below;
      allowed.emplace(folder);
    }
  }
  return all;
}

// By their paths within src/.
std::map<std::string, std::string> sources() {
  std::map<std::string, std::string> texts;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source_folder() / "src")) {
    if (entry.path().extension().string().ends_with("pp"))
      texts[entry.path().lexically_relative(source_folder() / "src")] = read_file(entry.path());
  }
  REQUIRE(texts.size() > 100);
  return texts;
}

TEST_CASE("each folder includes only the layers below it, and only the GPU layer sees Vulkan") {
  const Layers allowed = layers();
  const std::string document = read_file(source_folder() / "docs/architecture.md");
  for (const auto& [path, text] : sources()) {
    const std::string folder = path.substr(0, path.find('/'));
    INFO(path);
    REQUIRE(allowed.contains(folder));
    CHECK((document == Holding{"`" + folder + "/`"}));
    for (const std::string_view line : split(text, '\n')) {
      if (!line.starts_with("#include ")) continue;
      INFO(std::string(line));
      const std::string header(line.substr(10));
      const std::string top = header.substr(0, header.find('/'));
      if (line[9] == '"' && !(folder == "library" && top == "gpuc")) CHECK(allowed.at(folder).contains(top));
      if (top == "vulkan") CHECK(path.starts_with("gpu/vk/"));
      if (header.starts_with("gpu/vk/"))
        CHECK((path.starts_with("gpu/vk/") || (folder == "gpu" && path.ends_with(".cpp"))));
    }
  }
}

TEST_CASE("only a few named files touch the process's environment, streams or exit") {
  // Two are entry points; OpenBLAS reads its settings from the environment; and the last owns the signals.
  const std::set<std::string> edges{"cli/process.cpp", "library/gpuc.cpp", "matmul/cpu.cpp", "cli/signals.cpp"};
  for (const auto& [path, text] : sources()) {
    for (const std::string word : {"getenv(", "setenv(", "exit(", "abort(", "std::cout", "std::cerr", "fmt::print(",
                                   " printf(", "fprintf(", " chdir(", "STDOUT_FILENO", "STDIN_FILENO"}) {
      INFO(path, " has ", word);
      CHECK((edges.contains(path) || text.find(word) == std::string::npos));
    }
  }
}

}  // namespace
}  // namespace gpuc::test
