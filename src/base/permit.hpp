#pragma once

#include <memory>
#include <semaphore>

namespace gpuc {

struct ReturnPermit {
  void operator()(std::counting_semaphore<>* from) const { from->release(); }
};

/// One count of a semaphore, or none.
using Permit = std::unique_ptr<std::counting_semaphore<>, ReturnPermit>;

inline Permit await_permit(std::counting_semaphore<>& from) {
  from.acquire();
  return Permit(&from);
}

}  // namespace gpuc
