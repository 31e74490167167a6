#include "support/files.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "support/check.hpp"

namespace gpuc::test {
namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "gpuc-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a folder like " + name);
  root_ = fs::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void TemporaryFolder::write(const std::string& name, std::string_view contents) const {
  fs::create_directories(path(name).parent_path());
  std::ofstream file(path(name), std::ios::binary);
  if (!(file << contents << std::flush)) throw std::runtime_error("cannot write " + name);
}

void TemporaryFolder::write_by_rename(const std::string& name, std::string_view contents) const {
  write("new", contents);
  fs::rename(path("new"), path(name));
}

std::string TemporaryFolder::read(const std::string& name) const { return read_file(path(name)); }

std::vector<std::string> TemporaryFolder::files(const std::string& folder) const {
  std::vector<std::string> names;
  if (!exists(folder)) return names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path(folder))) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(path(folder)));
  }
  std::ranges::sort(names);
  return names;
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

fs::path source_folder() {
  const char* chosen = std::getenv("GPUC_SOURCE_DIR");
  return fs::absolute(chosen ? chosen : GPUC_SOURCE_DIR);
}

std::optional<fs::path> corpus_or_skip() {
  const char* folder = std::getenv("GPUC_CORPUS");
  if (folder && *folder != '\0') return fs::canonical(folder);
  skip("GPUC_CORPUS is not set");
  return std::nullopt;
}

fs::path shared_cache_folder() {
  static const TemporaryFolder folder;
  return folder.root();
}

}  // namespace gpuc::test
