#include "io/buffer_name.hpp"

#include "base/fail.hpp"

namespace gpuc {

bool is_buffer_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  return !name.empty() && name.size() <= 64 && name.find_first_not_of(allowed) == std::string_view::npos;
}

std::optional<std::string> buffer_name(const std::string& path) {
  return path.starts_with('@') && is_buffer_name(path.substr(1)) ? std::optional(path.substr(1)) : std::nullopt;
}

void refuse_buffer_as_file(const std::string& path) {
  if (buffer_name(path))
    fail_usage("{0} names a buffer, and this output cannot go to one; for a file, use ./{0}", path);
}

}  // namespace gpuc
