#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tiffio.h>

#include "base/bytes.hpp"
#include "base/input.hpp"
#include "base/output.hpp"

namespace gpuc {

/// Owns a libtiff handle that reads or writes through gpuc's own I/O, and turns libtiff's errors into exceptions.
/// It borrows its bytes or its output. For one thread at a time, even through const methods, which move libtiff's
/// state.
class TiffFile {
 public:
  /// For reading, at the first image that is neither a thumbnail nor a mask. The bytes must outlive this.
  explicit TiffFile(ByteView file);
  explicit TiffFile(const RandomAccess& file);

  /// For writing, in one of TIFFOpen's modes: to an output that can seek, or else to memory.
  explicit TiffFile(const std::string& mode, Output* output = nullptr);

  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile() = default;

  TIFF* get() const { return tiff_.get(); }
  std::size_t size() const;

  /// Unless `ok`, throws libtiff's last error.
  void check(bool ok) const;

  /// A tag's value, or its default. T must be the type that libtiff documents for it.
  template <class T>
  std::optional<T> field(std::uint32_t tag) const {
    T value{};
    return TIFFGetFieldDefaulted(get(), tag, &value) == 1 ? std::optional(value) : std::nullopt;
  }

  /// Whether the present image has this private tag.
  bool has(std::uint32_t tag) const;

  template <class... Values>
  void set(std::uint32_t tag, Values... values) const {
    check(TIFFSetField(get(), tag, values...) == 1);
  }

  /// Runs a libtiff call that decodes samples and returns whether it succeeded. libtiff often only warns of corrupt
  /// data, so this throws at a warning too.
  void decode(const std::function<bool()>& call) const;

  bool is_at_first_image() const { return !has_moved_; }

  /// What the file holds from the present image on. Thumbnails and overviews are not pages.
  struct Contents {
    std::size_t pages = 1;
    std::optional<std::uint64_t> mask;  ///< The offset of the directory of the present page's mask.
    bool has_later_mask = false;        ///< Whether a later page has a mask.
  };
  /// Reads every later directory, and leaves libtiff at the last.
  Contents count_contents() const;
  /// Moves on by `count` pages, or to the end. Returns how many it skipped.
  std::size_t skip_pages(std::size_t count);

  /// Ends the writing, and gives what is in memory.
  Bytes finish();

 private:
  void open(const std::string& mode);
  void skip_thumbnails();
  bool visit_later_images(const std::function<bool(bool is_sub_image)>& stops) const;
  bool move_to_next_page() const;
  bool read_directory(std::optional<std::uint64_t> offset = {}) const;
  void note_warning(std::string_view module, std::string message);
  std::size_t read(MutableBytes into);
  void write(ByteView bytes);

  ByteView source_;
  const RandomAccess* file_ = nullptr;
  Output* output_ = nullptr;
  std::size_t output_size_ = 0;
  Bytes written_;
  std::exception_ptr failure_;  ///< Of our own reading or writing, which must not unwind through libtiff.
  std::size_t position_ = 0;
  std::size_t bytes_read_ = 0;
  mutable std::size_t directory_bytes_ = 0;  ///< The part of `bytes_read_` that read_directory() caused.
  std::string error_ = "unknown error";
  mutable bool has_reported_ = false;
  bool has_truncated_tag_ = false;
  bool has_moved_ = false;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};  ///< Last, since closing uses the rest.
};

}  // namespace gpuc
