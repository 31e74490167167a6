#include "fuzz/target.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.hpp"

namespace gpuc::fuzz {

std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const auto& group :
       {array_targets(), archive_targets(), picture_targets(), decoder_targets(), command_targets(), shader_targets()})
    all.insert(all.end(), group.begin(), group.end());
  return all;
}

bool feed(const Target& target, std::string_view input) {
  try {
    target.run(input);
    return true;
  } catch (const Error& error) {
    require(error.kind() == ErrorKind::Job || error.kind() == ErrorKind::Usage, "bad input is exit 1 or 2");
    return false;
  }
}

void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("it is not true that ") + claim);
}

Input file_of(std::string_view contents) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  write_all(file.get(), bytes_of(contents), "input");
  lseek(file.get(), 0, SEEK_SET);
  return {std::move(file), "input"};
}

}  // namespace gpuc::fuzz
