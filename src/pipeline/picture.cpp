#include "pipeline/picture.hpp"

namespace gpuc::imgproc {

std::string message_of(const std::exception_ptr& failure, const Item& item) try {
  std::rethrow_exception(failure);
} catch (const Error& error) {
  return error.what();
} catch (const std::bad_alloc&) {
  return item.name + ": out of memory";
}

}  // namespace gpuc::imgproc
