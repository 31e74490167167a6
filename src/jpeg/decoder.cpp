#include "jpeg/decoder.hpp"

#include <algorithm>
#include <bit>

#include "base/cancellation.hpp"
#include "jpeg/scan_bytes.hpp"
#include "jpeg/tables.hpp"

namespace gpuc::jpeg {
namespace {

constexpr Declined irregular{"its stream is damaged or irregular"};
constexpr std::size_t spare_stream_bytes = 16;  // A reader runs this far ahead.
constexpr std::size_t walk_bytes = 48;
constexpr std::size_t tally_bytes = 16;
constexpr std::size_t start_bytes = 8;

// The kernels set these words.
struct Faults {
  std::uint32_t unsettled;
  std::uint32_t damaged;
  std::uint32_t extreme;
};

// A walk takes some MCUs to fall into step, so a denser stream gets longer pieces.
std::size_t piece_bytes_for(const Frame& frame, std::size_t bytes) {
  return std::clamp<std::size_t>(std::bit_ceil(8 * bytes / frame.blocks), 64, 512);
}

std::size_t intervals_of(const Frame& frame) { return ceil_div(frame.blocks, frame.interval_blocks); }

std::size_t most_pieces(const Frame& frame, std::size_t bytes) {
  return bytes / piece_bytes_for(frame, bytes) + intervals_of(frame);
}

// What the host sends, in one copy.
struct Parcel {
  Parcel(const JpegScan& scan, const Frame& frame, std::size_t bytes, std::size_t alignment)
      : tables(decoding_tables(scan)),
        pieces_at(round_up(std::span(tables).size_bytes(), alignment)),
        stream_at(round_up(pieces_at + most_pieces(frame, bytes) * sizeof(Piece), alignment)) {}

  std::vector<std::uint32_t> tables;
  std::size_t pieces_at;
  std::size_t stream_at;
};

class Decoding {
 public:
  Decoding(const Context& gpu, const Frame& frame, const Parcel& parcel, const Tensor& sent, bool stops_at_coefficients)
      : gpu_(gpu),
        frame_(frame),
        stops_at_coefficients_(stops_at_coefficients),
        tables_(sent.slice(0, parcel.pieces_at)),
        pieces_(sent.slice(parcel.pieces_at, parcel.stream_at - parcel.pieces_at)),
        stream_(sent.slice(parcel.stream_at, sent.size() - parcel.stream_at)),
        work_(carve(gpu, frame.count * walk_bytes, (prefix_groups(frame.count) + 1) * tally_bytes,
                    frame.blocks * start_bytes, sizeof(Faults),
                    frame.plane_bytes() * (stops_at_coefficients ? sizeof(std::int32_t) : 1))),
        pixels_(gpu.tensor<std::uint8_t>({round_up(area(), 4) * frame.components})) {}

  void begin(Batch& batch) const { batch.fill(work_[0], ~0U); }

  // Each try goes on from the last.
  void try_to_finish(Batch& batch, std::size_t settlings, const Staging& report) const {
    const auto& [walks, totals, starts, faults, planes] = work_;
    const Kernel settle = compile("settle");
    for (std::size_t i = 0; i < settlings; ++i)
      batch.dispatch(settle, {tables_, stream_, pieces_, walks, totals}, {.threads = frame_.count, .push = frame_});
    add_sums(gpu_, batch, totals, "uvec4");
    batch.fill(faults, 0);
    batch.dispatch(compile("locate"), {tables_, stream_, pieces_, walks, totals, starts, faults},
                   {.threads = frame_.count, .push = frame_});
    batch.dispatch(compile("blocks", {.constants = {{"STOPS_AT_COEFFICIENTS", stops_at_coefficients_}}}),
                   {tables_, stream_, starts, faults, planes}, {.threads = frame_.blocks, .push = frame_});
    batch.dispatch(compile("colour", frame_.colour_options()), {planes, pixels_},
                   {.threads = ceil_div(area(), 4), .push = frame_});
    batch.download(faults, report);
  }

  Tensor result() const { return stops_at_coefficients_ ? work_.back() : pixels_.slice(0, area() * frame_.components); }

 private:
  std::size_t area() const { return std::size_t{frame_.size[0]} * frame_.size[1]; }

  Kernel compile(const std::string& name, const KernelOptions& options = {}) const {
    return gpu_.compile(ShaderSource::embedded("jpeg/decode/" + name + ".comp"), options);
  }

  const Context& gpu_;
  Frame frame_;
  bool stops_at_coefficients_;
  Tensor tables_;
  Tensor pieces_;
  Tensor stream_;
  std::array<Tensor, 5> work_;
  Tensor pixels_;
};

}  // namespace

Footprint decoding_footprint(const JpegScan& scan, std::size_t file_bytes) {
  constexpr std::size_t largest_tables = 2 * mebibyte;
  const Frame frame(scan);
  const std::size_t pieces = most_pieces(frame, file_bytes);
  const std::size_t pixels = scan.layout.bytes() + 16;
  const std::size_t stream = file_bytes + spare_stream_bytes;
  // Bits are counted in 32.
  const std::size_t largest =
      stream < UINT32_MAX / 16 ? std::max({pixels, stream, frame.plane_bytes(), pieces * walk_bytes}) : SIZE_MAX;
  return {largest_tables + stream + pieces * (sizeof(Piece) + walk_bytes) + frame.blocks * start_bytes +
              frame.plane_bytes() + pixels,
          largest};
}

std::variant<Decoded, Declined> decode(const Context& gpu, Convoy& convoy, const JpegScan& scan, ByteView bytes,
                                       const DecodeSettings& settings) {
  Frame frame(scan);
  if (bytes.size() < frame.blocks / 4) return irregular;  // A block takes at least two bits.
  const Parcel parcel(scan, frame, bytes.size(), std::max(gpu.info().limits.offset_alignment, sizeof(Piece)));
  const Staging staging =
      staging_for(gpu, parcel.stream_at + bytes.size() + spare_stream_bytes + sizeof(std::uint32_t));
  const std::optional<Unstuffed> stream =
      unstuff(bytes, intervals_of(frame), staging.bytes().subspan(parcel.stream_at));
  if (!stream) return irregular;
  std::ranges::copy(bytes_of(std::span(parcel.tables)), staging.bytes().begin());
  const std::size_t piece_bytes = piece_bytes_for(frame, bytes.size());
  frame.count = narrow<std::uint32_t>(cut_into_pieces(
      stream->interval_ends, piece_bytes, mutable_view_as<Piece>(staging.bytes().subspan(parcel.pieces_at))));
  frame.piece_bits = narrow<std::uint32_t>(8 * piece_bytes);
  frame.rounds = narrow<std::uint32_t>(max_loop_trips / (frame.piece_bits + 16) - 1);  // A symbol may be one bit.

  const Tensor sent =
      gpu.tensor<std::uint8_t>({round_up(parcel.stream_at + stream->interval_ends.back() + spare_stream_bytes, 4)});
  const Decoding decoding(gpu, frame, parcel, sent, settings.stops_at_coefficients);
  const Staging report = gpu.staging(sizeof(Faults));
  Batch batch = gpu.batch();
  decoding.begin(batch.upload(staging.slice(0, sent.size()), sent));

  // Each settling gets at least one more piece right, so this ends.
  for (std::size_t tries = 0;; ++tries) {
    throw_if_cancelled(settings.stop);
    decoding.try_to_finish(batch, tries == 0 ? 3 : 6, report);
    convoy.run(std::exchange(batch, gpu.batch()));
    const Faults faults = view_as<Faults>(report.bytes())[0];
    if (faults.unsettled == 0 && (faults.damaged != 0 || faults.extreme != 0)) return irregular;
    if (faults.unsettled == 0) return Decoded{decoding.result(), stream->trailer};
    if (tries > (settings.persists ? frame.count : 0)) return Declined{"its stream does not fall into step"};
  }
}

}  // namespace gpuc::jpeg
