#include "jpeg/encoder.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "gpu/arena.hpp"
#include "jpeg/optimal_table.hpp"
#include "jpeg/tables.hpp"

namespace gpuc::jpeg {
namespace {

constexpr std::size_t word = sizeof(std::uint32_t);
constexpr std::size_t most_block_bytes = 208;  // Each coefficient may take 26 bits.
constexpr std::size_t stuffing_run = 16;
constexpr std::size_t symbols = 256;
constexpr std::size_t counts_of_a_picture = 4 * symbols;  // See shaders/jpeg/encode/counts.glsl.

// The same as in shaders/jpeg/encode/row.glsl.
struct EncodingRow {
  Frame frame;
  std::uint32_t tables_at = 0, pixels_at = 0, planes_at = 0, summaries_at = 0, coded_at = 0, bit_totals_at = 0;
  std::uint32_t stream_bytes = 0, stream_at = 0, zero_totals_at = 0, stuffed_at = 0, stuffed_words = 0;
  std::uint32_t counts_at = 0;

  std::size_t runs() const { return ceil_div(stream_bytes, stuffing_run); }
};

KernelRequest encoding_kernel(const std::string& name, const KernelOptions& options = {}) {
  return {ShaderSource::embedded("jpeg/encode/" + name + ".comp"), options};
}

// Two of the kernels run twice: to count, and then to write.
KernelOptions writing() { return {.defines = {{"WRITES"}}}; }
KernelOptions counting() { return {.defines = {{"COUNTS"}}}; }

// The host learns each stream's length half way, and only then makes room for it.
class BatchEncoder {
 public:
  BatchEncoder(const Context& gpu, std::span<const Picture> pictures) : gpu_(gpu), pictures_(pictures) {
    BufferLayout planes(2 * word);
    BufferLayout summaries(word);
    BufferLayout coded(word);
    BufferLayout totals(word);
    for (const Picture& picture : pictures) {
      const JpegScan& scan = *picture.scan;
      EncodingRow& row = rows_.emplace_back(EncodingRow{Frame(scan)});
      row.planes_at = planes.add(row.frame.plane_bytes() / (2 * word));
      row.summaries_at = summaries.add(row.frame.blocks);
      row.coded_at = coded.add(row.frame.blocks * most_block_bytes / word);
      row.bit_totals_at = totals.add(groups_for(row.frame.blocks) + 1);
    }
    scratch_ = suballocate(gpu, std::array{planes.bytes(), summaries.bytes(), coded.bytes(), totals.bytes()});
    gather_code_tables();
  }

  // Gives those pictures that want them Huffman tables of their own.
  void optimise() {
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < pictures_.size(); ++i) {
      if (pictures_[i].optimises) chosen.push_back(i);
    }
    if (chosen.empty()) return;
    const Staging fetched = count_symbols(chosen);
    constexpr std::size_t worth_a_thread = 32;
    parallel_ranges(chosen.size(), worth_a_thread, available_threads(), [&](std::size_t begin, std::size_t end) {
      for (const std::size_t i : std::span(chosen).subspan(begin, end - begin))
        make_tables(view_as<std::uint32_t>(fetched.bytes()).subspan(rows_[i].counts_at), *pictures_[i].scan);
    });
    gather_code_tables();
  }

  // Codes every block, and finds the length of each stream.
  void measure() {
    BatchTable table = code_tables_;
    const std::vector<ColourGroup> colours = colours_left(table);
    std::vector<BatchTable::Item> blocks;
    std::vector<BatchTable::Item> joins;
    std::vector<BatchTable::Item> sums;
    for (const EncodingRow& row : rows_) {
      const std::uint32_t at = table.add_row(row);
      blocks.push_back({at, block_groups(row.frame.blocks)});
      joins.push_back({at, groups_for(row.frame.blocks)});
      sums.push_back(sums_item(table, row.bit_totals_at, groups_for(row.frame.blocks)));
    }
    const Launch each_block = table.launch_for(blocks);
    const Launch each_join = table.launch_for(joins);
    const Launch each_picture = table.launch_for(sums);

    Batch batch = gpu_.batch();
    const Tensor rows = table.upload(gpu_, batch);
    convert_colours(batch, rows, colours);
    batch.dispatch(compile("blocks"), {rows, scratch_[Planes], scratch_[Summaries], scratch_[Coded]}, each_block);
    batch.dispatch(compile("join"), {rows, scratch_[Summaries], scratch_[BitTotals]}, each_join);
    batch.dispatch(gpu_.compile(sums_kernel("uint")), {rows, scratch_[BitTotals]}, each_picture);
    const Staging totals = download_all(gpu_, batch, {&scratch_[BitTotals], 1})[0];
    batch.submit().wait();
    for (EncodingRow& row : rows_) {
      const std::size_t bits = view_as<std::uint32_t>(totals.bytes())[row.bit_totals_at + groups_for(row.frame.blocks)];
      row.stream_bytes = narrow<std::uint32_t>(ceil_div(bits, 8));
    }
  }

  // Joins and stuffs the streams. Gives nothing if one needs more than `room` times its length.
  std::optional<std::vector<Staging>> write(double room) {
    BufferLayout streams(stuffing_run);
    BufferLayout zero_totals(word);
    BufferLayout stuffed(word);
    BatchTable table = code_tables_;
    std::vector<BatchTable::Item> joins;
    std::vector<BatchTable::Item> runs;
    std::vector<BatchTable::Item> sums;
    for (EncodingRow& row : rows_) {
      row.stream_at = streams.add(row.runs());
      row.zero_totals_at = zero_totals.add(groups_for(row.runs()) + 1);
      row.stuffed_words = narrow<std::uint32_t>(static_cast<std::size_t>(room * row.stream_bytes) / word + 16);
      row.stuffed_at = stuffed.add(row.stuffed_words);
      const std::uint32_t at = table.add_row(row);
      joins.push_back({at, groups_for(row.frame.blocks)});
      runs.push_back({at, groups_for(row.runs())});
      sums.push_back(sums_item(table, row.zero_totals_at, groups_for(row.runs())));
    }
    const Launch each_join = table.launch_for(joins);
    const Launch each_run = table.launch_for(runs);
    const Launch each_picture = table.launch_for(sums);

    const std::vector<Tensor> buffers =
        suballocate(gpu_, std::array{streams.bytes(), zero_totals.bytes(), stuffed.bytes()});
    const Tensor& stream = buffers[0];
    const Tensor& totals = buffers[1];
    Batch batch = gpu_.batch();
    const Tensor rows = table.upload(gpu_, batch);
    batch.fill(spanning(buffers), 0);
    batch.dispatch(compile("join", writing()),
                   {rows, scratch_[Summaries], scratch_[BitTotals], scratch_[Coded], stream}, each_join);
    batch.dispatch(compile("stuff"), {rows, stream, totals}, each_run);
    batch.dispatch(gpu_.compile(sums_kernel("uint")), {rows, totals}, each_picture);
    batch.dispatch(compile("stuff", writing()), {rows, stream, totals, buffers[2]}, each_run);
    const std::vector<Staging> fetched = download_all(gpu_, batch, std::span(buffers).subspan(1));
    batch.submit().wait();

    std::vector<Staging> scans;
    for (const EncodingRow& row : rows_) {
      const std::size_t zeros = view_as<std::uint32_t>(fetched[0].bytes())[row.zero_totals_at + groups_for(row.runs())];
      if (row.stream_bytes + zeros > row.stuffed_words * word) return std::nullopt;
      scans.push_back(fetched[1].slice(row.stuffed_at * word, row.stream_bytes + zeros));
    }
    return scans;
  }

 private:
  enum Scratch : std::size_t { Planes, Summaries, Coded, BitTotals };

  // The pictures that one dispatch of the colour kernel can take.
  struct ColourGroup {
    std::vector<std::size_t> pictures;
    std::vector<Tensor> pixels;
    Launch launch;
  };

  std::vector<ColourGroup> group_for_colour() const {
    std::vector<ColourGroup> groups;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const auto found = std::ranges::find_if(groups, [&](const ColourGroup& group) {
        return rows_[group.pictures[0]].frame.colour_format() == rows_[i].frame.colour_format() &&
               group.pixels[0].shares_allocation_with(pictures_[i].pixels);
      });
      ColourGroup& group = found == groups.end() ? groups.emplace_back() : *found;
      group.pictures.push_back(i);
      group.pixels.push_back(pictures_[i].pixels);
    }
    return groups;
  }

  // The groups whose planes have yet to be made, with their rows in the table.
  std::vector<ColourGroup> colours_left(BatchTable& table) {
    if (std::exchange(has_planes_, true)) return {};
    std::vector<ColourGroup> groups = group_for_colour();
    for (ColourGroup& group : groups) {
      const Tensor pixels = spanning(group.pixels);
      std::vector<BatchTable::Item> items;
      for (const std::size_t i : group.pictures) {
        EncodingRow& row = rows_[i];
        row.pixels_at = offset_within(pixels, pictures_[i].pixels, word);
        items.push_back({table.add_row(row), groups_for(std::size_t{16} * row.frame.mcus[0] * row.frame.mcus[1])});
      }
      group.launch = table.launch_for(items);
    }
    return groups;
  }

  void convert_colours(Batch& batch, const Tensor& rows, std::span<const ColourGroup> groups) const {
    for (const ColourGroup& group : groups) {
      const Kernel kernel = compile("colour", rows_[group.pictures[0]].frame.colour_options());
      batch.dispatch(kernel, {rows, spanning(group.pixels), scratch_[Planes]}, group.launch);
    }
  }

  void gather_code_tables() {
    code_tables_ = {};
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const JpegScan& scan = *pictures_[i].scan;
      const bool shares_tables = i > 0 && scan.components == pictures_[i - 1].scan->components;
      rows_[i].tables_at = shares_tables ? rows_[i - 1].tables_at : code_tables_.add_words(encoding_tables(scan));
    }
  }

  Staging count_symbols(std::span<const std::size_t> chosen) {
    BatchTable table = code_tables_;
    const std::vector<ColourGroup> colours = colours_left(table);
    BufferLayout layout(word);
    std::vector<BatchTable::Item> blocks;
    std::vector<BatchTable::Item> differences;
    for (const std::size_t i : chosen) {
      rows_[i].counts_at = layout.add(counts_of_a_picture);
      const std::uint32_t at = table.add_row(rows_[i]);
      blocks.push_back({at, block_groups(rows_[i].frame.blocks)});
      differences.push_back({at, groups_for(rows_[i].frame.blocks)});
    }
    const Launch each_block = table.launch_for(blocks);
    const Launch each_difference = table.launch_for(differences);

    const std::vector<Tensor> counts = suballocate(gpu_, std::array{layout.bytes()});
    Batch batch = gpu_.batch();
    const Tensor rows = table.upload(gpu_, batch);
    batch.fill(counts[0], 0);
    convert_colours(batch, rows, colours);
    batch.dispatch(compile("blocks", counting()), {rows, scratch_[Planes], scratch_[Summaries], counts[0]}, each_block);
    batch.dispatch(compile("count_dc"), {rows, scratch_[Summaries], counts[0]}, each_difference);
    Staging fetched = download_all(gpu_, batch, counts)[0];
    batch.submit().wait();
    return fetched;
  }

  // The two chroma components share their tables.
  static void make_tables(std::span<const std::uint32_t> counts, JpegScan& scan) {
    for (std::size_t i = 0; i < scan.components.size(); ++i) {
      JpegScan::Component& component = scan.components[i];
      component.dc = i == 2 ? scan.components[1].dc : optimal_table(counts.subspan(i * symbols, symbols));
      component.ac = i == 2 ? scan.components[1].ac : optimal_table(counts.subspan((2 + i) * symbols, symbols));
    }
  }

  Kernel compile(const std::string& name, const KernelOptions& options = {}) const {
    return gpu_.compile(encoding_kernel(name, options));
  }

  const Context& gpu_;
  std::span<const Picture> pictures_;
  BatchTable code_tables_;  // How the table of each submission starts.
  std::vector<EncodingRow> rows_;
  std::vector<Tensor> scratch_;
  bool has_planes_ = false;
};

}  // namespace

Footprint encoding_footprint(const JpegScan& scan) {
  const Frame frame(scan);
  const std::size_t coded = frame.blocks * most_block_bytes;
  // The stream is held three times over, and even noise at quality 100 is less than twice its planes.
  const std::size_t total = 32 * kibibyte + scan.layout.bytes() + coded + 7 * frame.plane_bytes();
  const bool can_count_bits = coded < UINT32_MAX / 8;
  return {total, can_count_bits ? std::max(coded, 4 * frame.plane_bytes()) : SIZE_MAX};
}

std::vector<KernelRequest> encoding_kernels(const JpegScan& scan, bool optimises) {
  std::vector<KernelRequest> kernels{encoding_kernel("blocks"), encoding_kernel("colour", Frame(scan).colour_options()),
                                     encoding_kernel("join"),   encoding_kernel("join", writing()),
                                     encoding_kernel("stuff"),  encoding_kernel("stuff", writing()),
                                     sums_kernel("uint")};
  if (optimises) kernels.insert(kernels.end(), {encoding_kernel("blocks", counting()), encoding_kernel("count_dc")});
  return kernels;
}

std::vector<Staging> encode(const Context& gpu, std::span<const Picture> pictures) {
  if (pictures.empty()) return {};
  BatchEncoder encoder(gpu, pictures);
  encoder.optimise();
  encoder.measure();
  // About one byte in 256 gains a zero. At worst all do.
  std::optional<std::vector<Staging>> scans = encoder.write(1.03);
  if (!scans) scans = encoder.write(2);
  return std::move(scans).value();
}

}  // namespace gpuc::jpeg
