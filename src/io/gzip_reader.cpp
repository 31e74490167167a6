#include "io/gzip_reader.hpp"

#include <zlib.h>

#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

void end_inflating(z_stream* stream) {
  inflateEnd(stream);
  delete stream;
}

}  // namespace

GzipReader::GzipReader(Input& input)
    : input_(input), compressed_(256 * kibibyte), stream_(new z_stream{}, end_inflating) {
  constexpr int gzip_wrapper = 16;
  if (inflateInit2(stream_.get(), MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
}

std::size_t GzipReader::read(MutableBytes into) {
  z_stream& stream = *stream_;
  stream.next_out = into.data();
  stream.avail_out = narrow<uInt>(into.size());
  while (stream.avail_out == into.size()) {
    if (stream.avail_in == 0) {
      stream.next_in = compressed_.data();
      stream.avail_in = narrow<uInt>(input_.read_available(compressed_));
    }
    // Members may follow one another, and padding may follow the last.
    if (is_between_members_ && (stream.avail_in == 0 || *stream.next_in != gzip_magic[0])) return 0;
    if (std::exchange(is_between_members_, false)) inflateReset(&stream);
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) fail("the file is cut short");
    if (status != Z_OK && status != Z_STREAM_END)
      fail("damaged gzip: {}", stream.msg ? stream.msg : "it cannot be expanded");
    is_between_members_ = status == Z_STREAM_END;
  }
  return into.size() - stream.avail_out;
}

}  // namespace gpuc
