#include "formats/image/libtiff.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <utility>

#include "base/fail.hpp"

namespace gpuc {

TiffFile::TiffFile(ByteView file) : source_(file) { open("rm"); }

TiffFile::TiffFile(const RandomAccess& file) : file_(&file) { open("rm"); }

TiffFile::TiffFile(const std::string& mode, Output* output) : output_(output) { open(mode); }

TiffFile::~TiffFile() {
  if (tiff_) TIFFClose(tiff_);
}

void TiffFile::check(bool ok) const {
  if (failure_) std::rethrow_exception(failure_);
  if (!ok) fail("{}: {}", source_.empty() && !file_ ? "cannot write TIFF" : "damaged or unsupported TIFF", error_);
}

Bytes TiffFile::finish() {
  check(TIFFFlush(tiff_) == 1);
  TIFFClose(std::exchange(tiff_, nullptr));
  return std::move(written_);
}

std::size_t TiffFile::count_pages() const {
  std::size_t pages = 1;
  while (TIFFLastDirectory(tiff_) == 0) {
    check(TIFFReadDirectory(tiff_) == 1);
    if ((field<std::uint32_t>(TIFFTAG_SUBFILETYPE).value_or(0) & FILETYPE_REDUCEDIMAGE) == 0) ++pages;
  }
  return pages;
}

std::size_t TiffFile::size() const { return file_ ? file_->size() : source_.size() + written_.size() + output_size_; }

std::size_t TiffFile::read(MutableBytes into) {
  if (output_ || position_ >= size()) return 0;
  into = into.first(std::min(into.size(), size() - position_));
  try {
    if (file_) file_->read(position_, into);
    if (!file_)
      std::ranges::copy((source_.empty() ? ByteView(written_) : source_).subspan(position_, into.size()), into.begin());
  } catch (...) {
    failure_ = std::current_exception();
    return 0;
  }
  position_ += into.size();
  return into.size();
}

void TiffFile::write(ByteView bytes) {
  const std::size_t start = std::exchange(position_, position_ + bytes.size());
  try {
    if (output_) {
      output_size_ = std::max(output_size_, position_);
      output_->seek(start);
      output_->write(bytes);
    } else {
      written_.resize(std::max(written_.size(), position_));
      std::ranges::copy(bytes, written_.data() + start);
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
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
  const TIFFReadWriteProc on_read = [](thandle_t handle, auto* into, tmsize_t count) {
    return static_cast<tmsize_t>(
        static_cast<TiffFile*>(handle)->read({static_cast<std::uint8_t*>(into), static_cast<std::size_t>(count)}));
  };
  const TIFFReadWriteProc on_write = [](thandle_t handle, auto* from, tmsize_t count) {
    static_cast<TiffFile*>(handle)->write({static_cast<const std::uint8_t*>(from), static_cast<std::size_t>(count)});
    return count;
  };
  const TIFFSeekProc on_seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
    auto& self = *static_cast<TiffFile*>(handle);
    return self.position_ = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.position_ : self.size());
  };
  const TIFFSizeProc on_size = [](thandle_t handle) -> toff_t { return static_cast<TiffFile*>(handle)->size(); };

  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(), [](TIFF*, auto*, const char*, const char*, va_list) { return 1; }, this);
  tiff_ = TIFFClientOpenExt(
      "", mode.c_str(), this, on_read, on_write, on_seek, [](thandle_t) { return 0; }, on_size, nullptr, nullptr,
      options.get());
  check(tiff_ != nullptr);
}

}  // namespace gpuc
