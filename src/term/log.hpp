#pragma once

#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>

namespace gpuc {

enum class Verbosity { Quiet, Normal, Verbose };

/// Messages for a person, one to a line, on a descriptor that somebody else owns. Thread-safe. A failure to write is
/// ignored, there being nowhere left to report it.
class Log {
 public:
  Log(int descriptor, Verbosity verbosity, std::stop_token stop = {})
      : descriptor_(descriptor), verbosity_(verbosity), stop_(std::move(stop)) {}

  void error(std::string_view message) { line(Verbosity::Quiet, message); }
  void notice(std::string_view message) { line(Verbosity::Normal, message); }
  void detail(std::string_view message) { line(Verbosity::Verbose, message); }

  /// Text that was asked for by name, so even a quiet log shows it. It is written as it is.
  void block(std::string_view text);

  /// Whether status() will show anything: on a terminal, unless quiet.
  bool shows_status() const;

  /// Replaces the line that is kept below all messages. Empty text removes it.
  void status(std::string text);

  /// The terminal's width.
  std::size_t columns() const;

 private:
  void line(Verbosity needed, std::string_view message);
  void put(std::string_view text) const;

  int descriptor_;
  Verbosity verbosity_;
  std::stop_token stop_;
  std::mutex mutex_;
  std::string status_;
};

}  // namespace gpuc
