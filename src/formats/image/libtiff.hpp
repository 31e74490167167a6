#pragma once

#include <optional>
#include <string>

#include <tiffio.h>

#include "base/bytes.hpp"

namespace gpuc {

/// libtiff, over a file in memory.
class TiffFile {
 public:
  /// For reading. The bytes must outlive this.
  explicit TiffFile(ByteView file);

  /// For writing, in one of TIFFOpen's modes.
  explicit TiffFile(const std::string& mode);

  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  TIFF* get() const { return tiff_; }

  /// Unless `ok`, throws libtiff's last error.
  void check(bool ok) const;

  /// A tag's value, or its default. T must be the type that libtiff documents for it.
  template <class T>
  std::optional<T> field(std::uint32_t tag) const {
    T value{};
    return TIFFGetFieldDefaulted(tiff_, tag, &value) == 1 ? std::optional(value) : std::nullopt;
  }

  /// Ends the writing, and gives the file.
  Bytes finish();

 private:
  void open(const std::string& mode);
  ByteView contents() const { return source_.empty() ? ByteView(written_) : source_; }

  ByteView source_;
  Bytes written_;
  std::size_t position_ = 0;
  std::string error_ = "unknown error";
  TIFF* tiff_ = nullptr;
};

}  // namespace gpuc
