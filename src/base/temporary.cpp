#include "base/temporary.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

#include "base/fail.hpp"

namespace gpuc {
namespace {

std::string temporary_pattern() {
  // /tmp is often in memory.
  const char* folder = std::getenv("TMPDIR");
  return std::filesystem::path(folder && *folder != 0 ? folder : "/var/tmp") / "gpuc-XXXXXX";
}

}  // namespace

Descriptor temporary_file() {
  std::string path = temporary_pattern();
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file) fail_errno(path, "create");
  unlink(path.c_str());
  return file;
}

TemporaryFolder::TemporaryFolder() {
  std::string path = temporary_pattern();
  if (!mkdtemp(path.data())) fail_errno(path, "create");
  path_ = path;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gpuc
