#include "jpeg/encoder.hpp"

#include <algorithm>

#include "jpeg/tables.hpp"

namespace gpuc::jpeg {
namespace {

constexpr std::size_t word = sizeof(std::uint32_t);
constexpr std::size_t most_block_bytes = 208;  // Each coefficient may take 26 bits.
constexpr std::size_t stuffing_run = 16;

Kernel compile(const Context& gpu, const std::string& name, const KernelOptions& options = {}) {
  return gpu.compile(ShaderSource::embedded("jpeg/encode/" + name + ".comp"), options);
}

std::size_t totals_bytes(std::size_t items) { return (prefix_groups(items) + 1) * word; }

// Runs a batch that ends in prefix sums, and gives the sum of all.
std::size_t run_for_total(const Context& gpu, Convoy& convoy, Batch batch, const Tensor& totals) {
  const Staging total = gpu.staging(word);
  batch.download(totals.slice(totals.size() - word, word), total);
  convoy.run(std::move(batch));
  return view_as<std::uint32_t>(total.bytes())[0];
}

}  // namespace

Footprint encoding_footprint(const JpegScan& scan) {
  const Frame frame(scan);
  const std::size_t coded = frame.blocks * most_block_bytes;
  // The stream is held three times over, and even noise at quality 100 is less than twice its planes.
  const std::size_t total = 64 * kibibyte + scan.layout.bytes() + coded + 7 * frame.plane_bytes();
  return {total,
          coded < UINT32_MAX / 8 ? std::max(coded, 4 * frame.plane_bytes()) : SIZE_MAX};  // Bits are counted in 32.
}

// The host learns the stream's length half way, and only then makes room for it.
Staging encode(const Context& gpu, Convoy& convoy, const JpegScan& scan, const Tensor& pixels) {
  Frame frame(scan);
  const std::vector<std::uint32_t> words = encoding_tables(scan);
  const Staging staged_tables = gpu.staging(std::span(words).size_bytes());
  std::ranges::copy(bytes_of(std::span(words)), staged_tables.bytes().begin());
  const auto [tables, planes, summaries, coded, bit_totals] =
      carve(gpu, words.size() * word, frame.plane_bytes(), frame.blocks * word, frame.blocks * most_block_bytes,
            totals_bytes(frame.blocks));
  const Launch each_block{.threads = frame.blocks, .push = frame};

  Batch measure = gpu.batch();
  measure.upload(staged_tables, tables);
  measure.dispatch(compile(gpu, "colour", frame.colour_options()), {pixels, planes},
                   {.threads = Extent(std::size_t{2} * frame.mcus[0], std::size_t{8} * frame.mcus[1]), .push = frame});
  measure.dispatch(compile(gpu, "blocks"), {tables, planes, summaries, coded}, each_block);
  measure.dispatch(compile(gpu, "join"), {tables, summaries, bit_totals}, each_block);
  add_sums(gpu, measure, bit_totals, "uint");
  const std::size_t bytes = ceil_div(run_for_total(gpu, convoy, std::move(measure), bit_totals), 8);

  frame.count = narrow<std::uint32_t>(bytes);
  const std::size_t runs = ceil_div(bytes, stuffing_run);
  const auto [stream, stuffed, zero_totals] =
      carve(gpu, runs * stuffing_run, 2 * runs * stuffing_run, totals_bytes(runs));
  const Launch each_run{.threads = runs, .push = frame};
  const KernelOptions writes{.defines = {{"WRITES"}}};
  Batch write = gpu.batch();
  write.fill(stream, 0).fill(stuffed, 0);
  write.dispatch(compile(gpu, "join", writes), {tables, summaries, bit_totals, coded, stream}, each_block);
  write.dispatch(compile(gpu, "stuff"), {stream, zero_totals}, each_run);
  add_sums(gpu, write, zero_totals, "uint");
  write.dispatch(compile(gpu, "stuff", writes), {stream, zero_totals, stuffed}, each_run);
  // About one byte in 256 gains a zero. If far more do, a second trip fetches them.
  const std::size_t likely = std::min(bytes + bytes / 32 + 64, 2 * bytes);
  const Staging result = staging_for(gpu, likely);
  write.download(stuffed.slice(0, likely), result);
  const std::size_t size = bytes + run_for_total(gpu, convoy, std::move(write), zero_totals);
  if (size <= likely) return result.slice(0, size);
  Staging whole = staging_for(gpu, size);
  gpu.batch().download(stuffed.slice(0, size), whole).submit().wait();
  return whole;
}

}  // namespace gpuc::jpeg
