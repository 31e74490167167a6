#include "jpeg/decoder.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/cancellation.hpp"
#include "jpeg/scan_bytes.hpp"

namespace gpuc::jpeg {
namespace {

constexpr std::size_t progress_bytes = 48;
constexpr std::size_t tally_bytes = 16;
constexpr std::size_t start_bytes = 8;
constexpr std::size_t plane_element_bytes = 8;

// The same as in shaders/jpeg/decode/row.glsl.
struct DecodingRow {
  Frame frame;
  std::uint32_t interval_blocks;
  std::uint32_t subsequences, subsequence_bits, rounds;
  std::uint32_t codes_at, subsequences_at, stream_at;
  std::uint32_t states_at, totals_at, starts_at, faults_at, planes_at, pixels_at;
};

// The kernels set these words.
struct Faults {
  std::uint32_t unsynchronised;
  std::uint32_t damaged;
  std::uint32_t extreme;
};

// The colour kernel writes four pixels at a time.
std::size_t quads_in(const Frame& frame) { return ceil_div(std::size_t{frame.size[0]} * frame.size[1], 4); }

KernelRequest decoding_kernel(const std::string& name, const KernelOptions& options = {}) {
  return {ShaderSource::embedded("jpeg/decode/" + name + ".comp"), options};
}

KernelRequest transform_kernel(const std::string& name, bool stops_at_coefficients) {
  return decoding_kernel(name, {.constants = {{"STOPS_AT_COEFFICIENTS", stops_at_coefficients}}});
}

class BatchDecoder {
 public:
  // Adds the uploads to `batch`.
  BatchDecoder(const Context& gpu, Batch& batch, std::span<const Bitstream> pictures, bool stops_at_coefficients)
      : gpu_(gpu), stops_at_coefficients_(stops_at_coefficients) {
    std::vector<Staging> sources;
    std::vector<std::size_t> pixel_sizes;
    for (const Bitstream& picture : pictures) {
      sources.push_back(picture.data);
      pixel_sizes.push_back(4 * quads_in(picture.frame) * picture.frame.components);
    }
    uploaded_ = upload_all(gpu, batch, sources);
    pixels_ = suballocate(gpu, pixel_sizes);
    lay_out(pictures);
    if (scratch_[States].size() > 0) batch.fill(scratch_[States], ~0U);
  }

  // For the pictures of these numbers. Each try goes on from the last. Gives where the Faults of all will be.
  Staging add_try(Batch& batch, std::span<const std::size_t> pictures, std::size_t passes) const {
    BatchTable table;
    std::vector<BatchTable::Item> subsequences;
    std::vector<BatchTable::Item> sums;
    std::vector<BatchTable::Item> blocks;
    std::vector<BatchTable::Item> decoded_blocks;
    std::map<std::array<std::uint32_t, 3>, std::pair<KernelOptions, std::vector<BatchTable::Item>>> colours;
    for (const std::size_t i : pictures) {
      const DecodingRow& row = rows_[i];
      const std::uint32_t at = table.add_row(row);
      if (row.subsequences == 0) {
        decoded_blocks.push_back({at, block_groups(row.frame.blocks)});
      } else {
        subsequences.push_back({at, groups_for(row.subsequences)});
        sums.push_back(sums_item(table, row.totals_at, groups_for(row.subsequences)));
        blocks.push_back({at, block_groups(row.frame.blocks)});
      }
      auto& [options, items] = colours[row.frame.colour_format()];
      if (items.empty()) options = row.frame.colour_options();
      items.push_back({at, groups_for(quads_in(row.frame))});
    }
    const Launch each_subsequence = table.launch_for(subsequences);
    const Launch each_picture = table.launch_for(sums);
    const Launch each_block = table.launch_for(blocks);
    const Launch each_decoded_block = table.launch_for(decoded_blocks);
    std::vector<std::pair<Kernel, Launch>> colour_launches;
    colour_launches.reserve(colours.size());
    for (const auto& [format, work] : colours)
      colour_launches.emplace_back(compile("colour", work.first), table.launch_for(work.second));

    const Tensor rows = table.upload(gpu_, batch);
    const Tensor input = spanning(uploaded_);
    const Tensor& states = scratch_[States];
    const Tensor& totals = scratch_[Totals];
    const Tensor& faults = scratch_[AllFaults];
    batch.fill(faults, 0);
    if (!blocks.empty()) {
      const Kernel synchronise = compile("synchronise");
      for (std::size_t i = 0; i < passes; ++i)
        batch.dispatch(synchronise, {rows, input, states, totals}, each_subsequence);
      batch.dispatch(gpu_.compile(sums_kernel("uvec4")), {rows, totals}, each_picture);
      batch.dispatch(compile("locate"), {rows, input, states, totals, scratch_[Starts], faults}, each_subsequence);
      batch.dispatch(gpu_.compile(transform_kernel("blocks", stops_at_coefficients_)),
                     {rows, input, scratch_[Starts], faults, scratch_[Planes]}, each_block);
    }
    if (!decoded_blocks.empty()) {
      batch.dispatch(gpu_.compile(transform_kernel("coefficients", stops_at_coefficients_)),
                     {rows, input, faults, scratch_[Planes]}, each_decoded_block);
    }
    for (const auto& [kernel, launch] : colour_launches)
      batch.dispatch(kernel, {rows, scratch_[Planes], spanning(pixels_)}, launch);
    return download_all(gpu_, batch, {&faults, 1})[0];
  }

  Array result(std::size_t picture) const {
    const DecodingRow& row = rows_[picture];
    if (stops_at_coefficients_) {
      const std::size_t count = row.frame.plane_bytes();
      return Array(scratch_[Planes].slice(row.planes_at * plane_element_bytes, 4 * count).as(DType::I32, {count}));
    }
    const PixelLayout layout = row.frame.layout();
    return Array(pixels_[picture].slice(0, layout.bytes()).as(DType::U8, pixel_shape(layout)));
  }

 private:
  enum Scratch : std::size_t { States, Totals, Starts, AllFaults, Planes };

  void lay_out(std::span<const Bitstream> pictures) {
    constexpr std::size_t word_bytes = sizeof(std::uint32_t);
    BufferLayout states(progress_bytes);
    BufferLayout totals(tally_bytes);
    BufferLayout starts(start_bytes);
    BufferLayout faults(word_bytes);
    BufferLayout planes(plane_element_bytes);
    const Tensor all_uploaded = spanning(uploaded_);
    const Tensor all_pixels = spanning(pixels_);
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      const Bitstream& picture = pictures[i];
      const std::uint32_t start = offset_within(all_uploaded, uploaded_[i], word_bytes);
      const std::size_t bits = 8 * picture.subsequence_bytes;
      const std::size_t plane_bytes = picture.frame.plane_bytes() * (stops_at_coefficients_ ? word_bytes : 1);
      rows_.push_back({
          .frame = picture.frame,
          .interval_blocks = narrow<std::uint32_t>(picture.interval_blocks),
          .subsequences = narrow<std::uint32_t>(picture.subsequences),
          .subsequence_bits = narrow<std::uint32_t>(bits),
          .rounds = narrow<std::uint32_t>(max_loop_iterations / (bits + 16) - 1),  // A symbol may be one bit.
          .codes_at = start,
          .subsequences_at = narrow<std::uint32_t>(start + picture.subsequences_at / word_bytes),
          .stream_at = narrow<std::uint32_t>(start + picture.stream_at / word_bytes),
          .states_at = states.add(picture.subsequences),
          .totals_at = totals.add(groups_for(picture.subsequences) + 1),
          .starts_at = starts.add(picture.frame.blocks),
          .faults_at = faults.add(sizeof(Faults) / word_bytes),
          .planes_at = planes.add(plane_bytes / plane_element_bytes),
          .pixels_at = offset_within(all_pixels, pixels_[i], word_bytes),
      });
    }
    scratch_ =
        suballocate(gpu_, std::array{states.bytes(), totals.bytes(), starts.bytes(), faults.bytes(), planes.bytes()});
  }

  Kernel compile(const std::string& name, const KernelOptions& options = {}) const {
    return gpu_.compile(decoding_kernel(name, options));
  }

  const Context& gpu_;
  bool stops_at_coefficients_;
  std::vector<Tensor> uploaded_;
  std::vector<Tensor> pixels_;
  std::vector<Tensor> scratch_;
  std::vector<DecodingRow> rows_;
};

}  // namespace

Footprint decoding_footprint(const JpegScan& scan, std::size_t file_bytes) {
  constexpr std::size_t usual_tables = 32 * kibibyte;
  const Frame frame(scan);
  const std::size_t subsequences = most_subsequences(scan, file_bytes);
  const std::size_t pixels = scan.layout.bytes() + 16;
  const std::size_t uploaded = usual_tables + subsequences * sizeof(Subsequence) + file_bytes;
  const std::size_t states = subsequences * progress_bytes;
  const bool can_count_bits = file_bytes < UINT32_MAX / 16;
  return {uploaded + states + frame.blocks * start_bytes + frame.plane_bytes() + pixels,
          can_count_bits ? std::max({pixels, uploaded, frame.plane_bytes(), states}) : SIZE_MAX};
}

Footprint coefficients_footprint(const JpegScan& scan) {
  const Frame frame(scan);
  const std::size_t pixels = scan.layout.bytes() + 16;
  return {coefficient_bytes(frame) + frame.blocks * start_bytes + frame.plane_bytes() + pixels,
          std::max(pixels, coefficient_bytes(frame))};
}

std::vector<KernelRequest> decoding_kernels(const Bitstream& picture) {
  const KernelRequest colour = decoding_kernel("colour", picture.frame.colour_options());
  if (picture.holds_coefficients()) return {transform_kernel("coefficients", false), colour};
  return {decoding_kernel("synchronise"), decoding_kernel("locate"), transform_kernel("blocks", false),
          sums_kernel("uvec4"), colour};
}

std::vector<std::variant<Array, Declined>> decode(const Context& gpu, std::span<const Bitstream> pictures,
                                                  const DecodeSettings& settings) {
  if (pictures.empty()) return {};
  std::vector<std::variant<Array, Declined>> results(pictures.size(), Declined{"its stream does not synchronise"});
  std::vector<std::size_t> pending(pictures.size());
  std::iota(pending.begin(), pending.end(), 0);
  Batch batch = gpu.batch();
  const BatchDecoder decoder(gpu, batch, pictures, settings.stops_at_coefficients);

  // Each pass gets at least one more subsequence right, so this ends.
  for (std::size_t tries = 0; !pending.empty(); ++tries) {
    throw_if_cancelled(settings.stop);
    const Staging report = decoder.add_try(batch, pending, tries == 0 ? 3 : 6);
    std::exchange(batch, gpu.batch()).submit().wait();
    std::erase_if(pending, [&](std::size_t i) {
      const Faults faults = view_as<Faults>(report.bytes())[i];
      if (faults.unsynchronised != 0) return tries > (settings.persists ? pictures[i].subsequences : 0);
      results[i] = irregular;
      if (faults.damaged == 0 && faults.extreme == 0) results[i] = decoder.result(i);
      return true;
    });
  }
  return results;
}

}  // namespace gpuc::jpeg
