#pragma once

#include <stop_token>

#include "base/error.hpp"

namespace gpuc {

/// Cancellation is cooperative: long work calls this between its steps.
inline void throw_if_cancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error(ErrorKind::Cancelled, "cancelled");
}

}  // namespace gpuc
