#pragma once

#include <memory>

#include "base/input.hpp"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace gpuc {

constexpr std::string_view gzip_magic = "\x1f\x8b";

/// Expands gzip, and checks its checksums, which libarchive's own filter does not. The input must outlive this.
class GzipReader {
 public:
  explicit GzipReader(Input& input);

  /// At least one byte, unless it is at its end. Gives how many.
  std::size_t read(MutableBytes into);

 private:
  Input& input_;
  Bytes compressed_;
  bool is_between_members_ = false;
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
};

}  // namespace gpuc
