#pragma once

#include <stdexcept>
#include <string>

namespace gpuc {

enum class ErrorKind {
  Job,         ///< Bad input, or work that failed.
  Usage,       ///< The request itself is wrong.
  Device,      ///< No usable device, or the device was lost.
  ClosedPipe,  ///< The reader of our output has gone.
  Cancelled,   ///< The caller asked us to stop.
};

/// The exception that gpuc throws. Its message is one line: the file, the cause, and the fix if there is one.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace gpuc
