#include "base/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/input.hpp"
#include "support/check.hpp"
#include "support/files.hpp"

namespace gpuc::test {
namespace {
namespace fs = std::filesystem;

void replace(const fs::path& path, std::string_view text) {
  Output output = Output::create(path, path.filename());
  output.write(text);
  output.commit();
}

TEST_CASE("an output appears whole at its commit, or not at all") {
  const TemporaryFolder folder;
  folder.write("old", "before");
  for (const std::string name : {"old", "new"}) {
    Output abandoned = Output::create(folder.path(name), name);
    abandoned.write("half");
  }
  CHECK(folder.files() == std::vector<std::string>{"old"});
  CHECK(folder.read("old") == "before");
  for (const std::string name : {"old", "new"}) {
    replace(folder.path(name), "after");
    CHECK(folder.read(name) == "after");
  }
  CHECK(folder.files().size() == 2);
}

TEST_CASE("overwriting keeps permissions and follows links") {
  const TemporaryFolder folder;
  folder.write("deep/real", "before");
  fs::permissions(folder.path("deep/real"), fs::perms{0640});
  fs::create_symlink("real", folder.path("deep/link"));
  fs::create_symlink("deep/link", folder.path("outer"));
  fs::create_symlink("deep/absent", folder.path("dangling"));
  replace(folder.path("outer"), "after");
  replace(folder.path("dangling"), "made");
  CHECK(fs::is_symlink(folder.path("outer")));
  CHECK(folder.read("deep/real") == "after");
  CHECK(fs::status(folder.path("deep/real")).permissions() == fs::perms{0640});
  CHECK(folder.read("deep/absent") == "made");
}

TEST_CASE("a pipe or a device is written to, never replaced") {
  const TemporaryFolder folder;
  REQUIRE(mkfifo(folder.path("pipe").c_str(), 0600) == 0);
  Input reader(Descriptor(open(folder.path("pipe").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)), "pipe");
  replace(folder.path("pipe"), "through");
  CHECK(text_of(reader.read_rest()) == "through");
  CHECK(fs::is_fifo(folder.path("pipe")));
  replace("/dev/null", "gone");
  CHECK(fs::is_character_file("/dev/null"));
}

TEST_CASE("a failed write names the file and the cause") {
  const TemporaryFolder folder;
  CHECK(error_of([&] { replace(folder.path("absent/x"), ""); }) == Holding{"x: cannot write: "});
  CHECK(error_of([&] { replace(folder.root(), ""); }) == Holding{"directory"});
  CHECK(error_of([&] { replace("/dev/full", "data"); }) == Holding{"space left"});
}

}  // namespace
}  // namespace gpuc::test
