#pragma once

#include <deque>
#include <memory>

#include "base/output.hpp"

namespace gpuc {

/// Rows of one size in a file that can seek, which many threads write at once.
///
/// The kernel lets only one thread at a time write to a file. A disk is the limit anyway, but a file in memory (tmpfs)
/// is not, so that is written through mappings.
class RowFile {
 public:
  /// The rows follow `start` bytes. The output must outlive this and its slots.
  RowFile(const Output& output, std::size_t start, std::size_t row_bytes);

  /// The place of one row in the file.
  class Slot {
   public:
    /// Call it once, on any thread.
    void write(ByteView row);

   private:
    friend class RowFile;
    class Mapping;

    const Output* output_ = nullptr;
    std::size_t offset_ = 0;
    std::shared_ptr<const Mapping> mapping_;
  };

  /// Reserves the next row. One thread at a time may call it.
  Slot add_row();
  std::size_t rows() const { return rows_; }

  /// Trims the file to its rows. Every slot must have been written.
  void finish();

 private:
  std::shared_ptr<const Slot::Mapping> map(std::size_t number) const;

  const Output& output_;
  std::size_t start_;
  std::size_t row_bytes_;
  std::size_t rows_per_mapping_;
  bool is_in_memory_;
  std::size_t rows_ = 0;
  std::deque<std::shared_ptr<const Slot::Mapping>> mappings_;  ///< That of the next row, and those ahead of it.
};

}  // namespace gpuc
