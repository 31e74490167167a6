#include "gpu/window.hpp"

#include <algorithm>

#include "base/fail.hpp"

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

}  // namespace

void Window::check(std::size_t array_bytes, const Tensor& tensor) const {
  if (bytes() != tensor.size_bytes()) fail("the tensor holds {} bytes, not {}", tensor.size_bytes(), bytes());
  if (bytes() > 0 && first + (rows - 1) * stride + width > array_bytes) fail("the window lies outside the array");
}

void upload_window(ByteView array, const Window& window, const Tensor& to) {
  window.check(array.size(), to);
  to.write_with([&](std::size_t offset, MutableBytes piece) {
    for_each_run(window, offset, piece.size(), [&](std::size_t there, std::size_t here, std::size_t count) {
      std::memcpy(&piece[here], &array[there], count);
    });
  });
}

void download_window(const Tensor& from, const Window& window, MutableBytes array) {
  window.check(array.size(), from);
  from.read_with([&](std::size_t offset, ByteView piece) {
    for_each_run(window, offset, piece.size(), [&](std::size_t there, std::size_t here, std::size_t count) {
      std::memcpy(&array[there], &piece[here], count);
    });
  });
}

}  // namespace gpuc
