#include "term/log.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/descriptor.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

}  // namespace

void Log::block(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  put(fmt::format("{}{}{}", status_.empty() ? "" : erase_line, text, status_));
}

bool Log::shows_status() const { return verbosity_ != Verbosity::Quiet && isatty(descriptor_) == 1; }

void Log::status(std::string text) {
  const std::scoped_lock lock(mutex_);
  if (text == status_ || !shows_status()) return;
  status_ = std::move(text);
  put(fmt::format("{}{}", erase_line, status_));
}

std::size_t Log::columns() const {
  winsize size{};
  return ioctl(descriptor_, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void Log::line(Verbosity needed, std::string_view message) {
  if (verbosity_ >= needed) block(fmt::format("gpuc: {}\n", printable(message)));
}

void Log::put(std::string_view text) const {
  try {
    write_all(descriptor_, bytes_of(text), "stderr", stop_);
  } catch (const Error&) {
    return;
  }
}

}  // namespace gpuc
