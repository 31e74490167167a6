#include "io/codecs/libtiff.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <utility>

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace gpuc {
namespace {

std::string format_message(const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  std::string_view message = text.data();
  if (message.starts_with(": ")) message.remove_prefix(2);
  return std::string(message);
}

std::uint32_t subfile_type(const TiffFile& tiff) { return tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE).value_or(0); }

bool is_at_page(const TiffFile& tiff) { return (subfile_type(tiff) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0; }

}  // namespace

TiffFile::TiffFile(ByteView file) : source_(file) {
  open("rm");
  skip_thumbnails();
}

TiffFile::TiffFile(const RandomAccess& file) : file_(&file) {
  open("rm");
  skip_thumbnails();
}

TiffFile::TiffFile(const std::string& mode, Output* output) : output_(output) { open(mode); }

void TiffFile::check(bool ok) const {
  if (failure_) std::rethrow_exception(failure_);
  if (!ok) fail("{}: {}", source_.empty() && !file_ ? "cannot write TIFF" : "damaged or unsupported TIFF", error_);
}

bool TiffFile::has(std::uint32_t tag) const {
  for (int i = 0; i < TIFFGetTagListCount(get()); ++i) {
    if (TIFFGetTagListEntry(get(), i) == tag) return true;
  }
  return false;
}

Bytes TiffFile::finish() {
  check(TIFFFlush(get()) == 1);
  tiff_.reset();
  return std::move(written_);
}

void TiffFile::decode(const std::function<bool()>& call) const {
  has_reported_ = false;
  const bool ok = call();
  check(ok && !has_reported_);
}

TiffFile::Contents TiffFile::count_contents() const {
  Contents contents;
  visit_later_images([&](bool is_sub_image) {
    if (is_at_page(*this)) ++contents.pages;
    const bool is_mask = (subfile_type(*this) & FILETYPE_MASK) != 0;
    // A mask belongs to the page that it follows, or to the page whose SubIFD it is.
    const bool is_of_this_page = is_sub_image || contents.pages == 1;
    if (is_mask && is_of_this_page && !contents.mask) contents.mask = TIFFCurrentDirOffset(get());
    contents.has_later_mask |= is_mask && !is_of_this_page;
    return false;
  });
  return contents;
}

std::size_t TiffFile::skip_pages(std::size_t count) {
  std::size_t skipped = 0;
  while (skipped < count && move_to_next_page()) ++skipped;
  has_moved_ |= skipped > 0;
  return skipped;
}

// A file that has nothing but reduced images, such as GDAL's overviews, stays at its first.
void TiffFile::skip_thumbnails() {
  if (is_at_page(*this)) return;
  has_moved_ = move_to_next_page();
  if (!has_moved_) check(TIFFSetDirectory(get(), 0) == 1);
}

// Returns whether there is one.
bool TiffFile::move_to_next_page() const {
  return visit_later_images([&](bool /*is_sub_image*/) { return is_at_page(*this); });
}

// Moves through the images that follow the present one, and then its SubIFDs, until `stops` returns true. Returns
// whether it did.
bool TiffFile::visit_later_images(const std::function<bool(bool is_sub_image)>& stops) const {
  std::uint16_t count = 0;
  const std::uint64_t* offsets = nullptr;
  TIFFGetField(get(), TIFFTAG_SUBIFD, &count, &offsets);
  const std::vector<std::uint64_t> sub_images(offsets, offsets + count);
  while (TIFFLastDirectory(get()) == 0) {
    check(read_directory());
    if (stops(false)) return true;
  }
  // Editors often copy this tag without what it points to, so a bad one is not damage.
  return std::ranges::any_of(sub_images, [&](std::uint64_t offset) { return read_directory(offset) && stops(true); });
}

// Moves to the directory at `offset`, or else to the next. Returns whether libtiff could read it.
// libtiff reads every value of a directory, so many that share a large one would take time quadratic in the file's
// size.
bool TiffFile::read_directory(std::optional<std::uint64_t> offset) const {
  const std::size_t before = bytes_read_;
  const int status = offset ? TIFFSetSubDirectory(get(), *offset) : TIFFReadDirectory(get());
  directory_bytes_ += bytes_read_ - before;
  if (directory_bytes_ > size() + max_tiff_repeated_bytes)
    fail("its pages repeat the same tags, past the limit of {}", format_size(max_tiff_repeated_bytes));
  return status == 1;
}

void TiffFile::note_warning(std::string_view module, std::string message) {
  const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
  // These are about old or odd ways to store samples that are all there.
  const bool is_harmless =
      module.starts_with("OJPEG") ||
      std::ranges::any_of(std::array{"Old-style LZW", "not terminated with EOI", "progressive mode",
                                     "strip size exceeds", "sampling factors", "subsampling values", "unknown JFIF",
                                     "Unknown Adobe", "Invalid SOS parameters"},
                          says);
  if (is_harmless || has_truncated_tag_) return;
  has_truncated_tag_ = says("IO error");  // Its value lies past the end of the file.
  has_reported_ = true;
  error_ = std::move(message);
}

std::size_t TiffFile::size() const { return file_ ? file_->size() : source_.size() + written_.size() + output_size_; }

std::size_t TiffFile::read(MutableBytes into) {
  if (output_ || position_ >= size()) return 0;
  into = into.first(std::min(into.size(), size() - position_));
  try {
    if (file_) {
      file_->read(position_, into);
    } else {
      const ByteView bytes = source_.empty() ? ByteView(written_) : source_;
      std::ranges::copy(bytes.subspan(position_, into.size()), into.begin());
    }
  } catch (...) {
    failure_ = std::current_exception();
    return 0;
  }
  position_ += into.size();
  bytes_read_ += into.size();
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
    static_cast<TiffFile*>(self)->error_ = format_message(format, arguments);
    static_cast<TiffFile*>(self)->has_reported_ = true;
    return 1;
  };
  const TIFFErrorHandlerExtR on_warning = [](TIFF*, auto* self, const char* module, const char* format,
                                             va_list arguments) {
    static_cast<TiffFile*>(self)->note_warning(module ? module : "", format_message(format, arguments));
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
    if (whence == SEEK_CUR) offset += self.position_;
    if (whence == SEEK_END) offset += self.size();
    self.position_ = offset;
    return self.position_;
  };
  const TIFFSizeProc on_size = [](thandle_t handle) -> toff_t { return static_cast<TiffFile*>(handle)->size(); };

  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  tiff_.reset(TIFFClientOpenExt(
      "", mode.c_str(), this, on_read, on_write, on_seek, [](thandle_t) { return 0; }, on_size, nullptr, nullptr,
      options.get()));
  check(tiff_ && !has_truncated_tag_);
}

}  // namespace gpuc
