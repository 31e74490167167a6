#pragma once

#include <optional>
#include <string>

#include <tiffio.h>

#include "base/bytes.hpp"
#include "base/input.hpp"
#include "base/output.hpp"

namespace gpuc {

/// libtiff, over our own kinds of file.
class TiffFile {
 public:
  /// For reading. The bytes must outlive this.
  explicit TiffFile(ByteView file);
  explicit TiffFile(const RandomAccess& file);

  /// For writing, in one of TIFFOpen's modes: to an output that can seek, or else to memory.
  explicit TiffFile(const std::string& mode, Output* output = nullptr);

  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  TIFF* get() const { return tiff_; }
  std::size_t size() const;

  /// Unless `ok`, throws libtiff's last error.
  void check(bool ok) const;

  /// A tag's value, or its default. T must be the type that libtiff documents for it.
  template <class T>
  std::optional<T> field(std::uint32_t tag) const {
    T value{};
    return TIFFGetFieldDefaulted(tiff_, tag, &value) == 1 ? std::optional(value) : std::nullopt;
  }

  template <class... Values>
  void set(std::uint32_t tag, Values... values) const {
    check(TIFFSetField(tiff_, tag, values...) == 1);
  }

  /// Reads on to the last image. Reduced copies do not count.
  std::size_t count_pages() const;

  /// Ends the writing, and gives what is in memory.
  Bytes finish();

 private:
  void open(const std::string& mode);
  std::size_t read(MutableBytes into);
  void write(ByteView bytes);

  ByteView source_;
  const RandomAccess* file_ = nullptr;
  Output* output_ = nullptr;
  std::size_t output_size_ = 0;
  Bytes written_;
  std::exception_ptr failure_;  ///< Of our own reading or writing, which must not unwind through libtiff.
  std::size_t position_ = 0;
  std::string error_ = "unknown error";
  TIFF* tiff_ = nullptr;
};

}  // namespace gpuc
