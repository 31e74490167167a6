#pragma once

#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "base/error.hpp"

namespace gpuc {

/// Throws an Error of the kind Job, with a formatted message. The next two throw the kinds Usage and Device.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorKind::Job, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_usage(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorKind::Usage, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_device(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorKind::Device, fmt::format(format, std::forward<Args>(args)...));
}

/// Throws "NAME: cannot ACTION: REASON" for the current errno.
[[noreturn]] void fail_errno(std::string_view name, std::string_view action);

/// Runs `work`, and puts "NAME: " before the message of a failed job unless it is there already.
template <class Work>
auto with_context(std::string_view name, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Job || std::string_view(error.what()).starts_with(fmt::format("{}:", name))) throw;
    fail("{}: {}", name, error.what());
  }
}

}  // namespace gpuc
