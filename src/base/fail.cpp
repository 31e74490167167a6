#include "base/fail.hpp"

#include <cerrno>
#include <system_error>

namespace gpuc {

void fail_errno(std::string_view name, std::string_view action) {
  const int code = errno;
  throw Error(code == EPIPE ? ErrorKind::ClosedPipe : ErrorKind::Job,
              fmt::format("{}: cannot {}: {}", name, action, std::generic_category().message(code)));
}

}  // namespace gpuc
