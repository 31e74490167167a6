#pragma once

#include <memory>

#include "base/input.hpp"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace gpuc {

constexpr std::string_view gzip_magic = "\x1f\x8b";

/// Decompresses gzip and verifies its checksums, which libarchive's own filter does not.
/// The input must outlive this. For one thread at a time.
class GzipReader {
 public:
  explicit GzipReader(Input& input);

  /// Reads at least one byte, unless the stream has ended, and returns how many. `into` must not be empty.
  std::size_t read(MutableBytes into);

 private:
  Input& input_;
  Bytes compressed_;
  bool is_between_members_ = false;
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
};

}  // namespace gpuc
