#include "gpu/window.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace gpuc {
namespace {

// Calls `copy(place in the array, place in the piece, count)` for each run of a piece of the densely packed window.
template <class Copy>
void for_each_run(const Window& window, std::size_t offset, std::size_t size, const Copy& copy) {
  for (std::size_t done = 0; done < size;) {
    const std::size_t at = offset + done;
    const std::size_t run = window.is_dense() ? size : std::min(size - done, window.width - at % window.width);
    copy(window.first + at / window.width * window.stride + at % window.width, done, run);
    done += run;
  }
}

// Splits a transfer among threads, since one core copies at a fraction of the bus's rate.
// Calls `move(part of the tensor, its byte offset)`.
template <class Move>
void split_among_threads(const Tensor& tensor, std::size_t threads, const Move& move) {
  constexpr std::size_t enough_threads = 8;
  constexpr std::size_t least_share = 8 * mebibyte;
  const std::size_t element = size_of(tensor.dtype());
  const std::size_t share = std::max(least_share / element, ceil_div(tensor.size(), std::min(threads, enough_threads)));
  parallel_ranges(tensor.size(), share, threads,
                  [&](std::size_t begin, std::size_t end) { move(tensor.slice(begin, end - begin), begin * element); });
}

}  // namespace

void Window::check(std::size_t array_bytes, const Tensor& tensor) const {
  if (bytes() != tensor.size_bytes()) fail("the tensor holds {} bytes, not {}", tensor.size_bytes(), bytes());
  if (bytes() > 0 && first + (rows - 1) * stride + width > array_bytes) fail("the window lies outside the array");
}

void upload_window(ByteView array, const Window& window, const Tensor& to, std::size_t threads, QueueKind queue) {
  window.check(array.size(), to);
  split_among_threads(to, threads, [&](const Tensor& part, std::size_t start) {
    part.write_with(
        [&](std::size_t offset, MutableBytes piece) {
          for_each_run(window, start + offset, piece.size(),
                       [&](std::size_t there, std::size_t here, std::size_t count) {
                         std::memcpy(&piece[here], &array[there], count);
                       });
        },
        queue);
  });
}

void download_window(const Tensor& from, const Window& window, MutableBytes array, std::size_t threads,
                     QueueKind queue) {
  window.check(array.size(), from);
  split_among_threads(from, threads, [&](const Tensor& part, std::size_t start) {
    part.read_with(
        [&](std::size_t offset, ByteView piece) {
          for_each_run(window, start + offset, piece.size(),
                       [&](std::size_t there, std::size_t here, std::size_t count) {
                         std::memcpy(&array[there], &piece[here], count);
                       });
        },
        queue);
  });
}

}  // namespace gpuc
