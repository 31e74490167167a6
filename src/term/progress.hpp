#pragma once

#include <mutex>
#include <string>

#include "base/timing.hpp"
#include "term/log.hpp"

namespace gpuc {

/// A bar with the rate and the time left, on the log's status line while this lives. Thread-safe.
class Progress {
 public:
  /// `unit` is a plural, such as "files". A total of 0 means that it is not known.
  Progress(Log& log, std::string unit, std::size_t total) : log_(log), unit_(std::move(unit)), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { log_.status({}); }

  void advance(std::size_t count = 1);

  /// The line itself, at most `columns` wide.
  static std::string render(std::size_t done, std::size_t total, const std::string& unit, double seconds,
                            std::size_t columns);

 private:
  Log& log_;
  std::string unit_;
  std::size_t total_;
  Stopwatch watch_;
  std::mutex mutex_;
  std::size_t done_ = 0;
  double drawn_ms_ = 0;
};

}  // namespace gpuc
