#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>

#include "formats/image/reader.hpp"

namespace gpuc::imgproc {

/// Works on several frames of one stream at once, and has them written in order, each as soon as it is done.
class FrameLine {
 public:
  /// Blocks until all earlier frames are finished. Call it before writing.
  using AwaitTurn = std::function<void()>;
  using Work = std::function<void(std::size_t index, ImageReader::Frame& frame, const AwaitTurn& await_turn)>;

  FrameLine(Input input, DecodeOptions options, std::optional<PixelLayout> raw, const std::stop_token& stop);

  const std::string& name() const { return reader_.name(); }
  /// After run().
  bool has_trailer() { return reader_.has_trailer(); }

  /// Runs `work` for every frame, on up to `workers` threads. If a frame fails, those before it are still finished.
  void run(std::size_t workers, const Work& work);

 private:
  bool do_next_frame(const Work& work);
  void await_turn(std::size_t index);

  std::stop_source abort_;
  std::stop_callback<std::function<void()>> forward_stop_;
  ImageReader reader_;
  std::mutex read_mutex_;
  std::size_t started_ = 0;
  bool ended_ = false;

  std::mutex turn_mutex_;
  std::condition_variable_any turn_changed_;
  std::size_t finished_ = 0;
  std::exception_ptr failure_;
};

}  // namespace gpuc::imgproc
