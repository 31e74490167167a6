#include "base/temporary.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

#include "base/fail.hpp"

namespace gpuc {

Descriptor temporary_file(const std::filesystem::path& folder) {
  std::string path = folder / "gpuc-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file) fail_errno(path, "create");
  unlink(path.c_str());
  return file;
}

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::string path = parent / "gpuc-XXXXXX";
  if (!mkdtemp(path.data())) fail_errno(path, "create");
  path_ = path;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gpuc
