#include "formats/image/libtiff.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <utility>

#include "base/fail.hpp"

namespace gpuc {

TiffFile::TiffFile(ByteView file) : source_(file) { open("rm"); }

TiffFile::TiffFile(const std::string& mode) { open(mode); }

TiffFile::~TiffFile() {
  if (tiff_) TIFFClose(tiff_);
}

void TiffFile::check(bool ok) const {
  if (!ok) fail("{}: {}", source_.empty() ? "cannot write TIFF" : "damaged or unsupported TIFF", error_);
}

Bytes TiffFile::finish() {
  check(TIFFFlush(tiff_) == 1);
  TIFFClose(std::exchange(tiff_, nullptr));
  return std::move(written_);
}

void TiffFile::open(const std::string& mode) {
  const TIFFErrorHandlerExtR on_error = [](TIFF*, auto* self, const char*, const char* format, va_list arguments) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    std::string_view message = text.data();
    if (message.starts_with(": ")) message.remove_prefix(2);
    static_cast<TiffFile*>(self)->error_ = message;
    return 1;
  };
  const TIFFReadWriteProc read = [](thandle_t handle, auto* into, tmsize_t size) {
    auto& self = *static_cast<TiffFile*>(handle);
    const ByteView rest = self.contents().subspan(std::min(self.position_, self.contents().size()));
    const std::size_t count = std::min(rest.size(), static_cast<std::size_t>(size));
    std::copy_n(rest.begin(), count, static_cast<std::uint8_t*>(into));
    self.position_ += count;
    return static_cast<tmsize_t>(count);
  };
  const TIFFReadWriteProc write = [](thandle_t handle, auto* from, tmsize_t size) {
    auto& self = *static_cast<TiffFile*>(handle);
    const std::size_t start = std::exchange(self.position_, self.position_ + static_cast<std::size_t>(size));
    self.written_.resize(std::max(self.written_.size(), self.position_));
    std::copy_n(static_cast<const std::uint8_t*>(from), size, self.written_.data() + start);
    return size;
  };
  const TIFFSeekProc seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
    auto& self = *static_cast<TiffFile*>(handle);
    return self.position_ = offset + (whence == SEEK_SET   ? 0
                                      : whence == SEEK_CUR ? self.position_
                                                           : self.contents().size());
  };
  const TIFFSizeProc size = [](thandle_t handle) -> toff_t {
    return static_cast<TiffFile*>(handle)->contents().size();
  };

  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(), [](TIFF*, auto*, const char*, const char*, va_list) { return 1; }, this);
  tiff_ = TIFFClientOpenExt(
      "", mode.c_str(), this, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr, options.get());
  check(tiff_ != nullptr);
}

}  // namespace gpuc
