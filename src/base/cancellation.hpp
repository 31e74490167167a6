#pragma once

#include <stop_token>

#include "base/error.hpp"

namespace gpuc {

/// Long work calls this between its pieces.
inline void throw_if_cancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error(ErrorKind::Cancelled, "cancelled");
}

}  // namespace gpuc
