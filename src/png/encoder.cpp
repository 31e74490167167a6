#include "png/encoder.hpp"

#include "gpu/arena.hpp"
#include "gpu/batch_table.hpp"

namespace gpuc::png {
namespace {

constexpr std::size_t word = sizeof(std::uint32_t);
constexpr std::size_t run_bytes = 16;

// The same as in shaders/png/row.glsl.
struct StripRow {
  std::uint32_t pixels_at, row_bytes, pixel_bytes, sample_bytes;
  std::uint32_t top, size;
  std::uint32_t filtered_at, report_at, sample_first, sample_size;
  std::uint32_t code_at = 0, coded_at = 0, first_bit = 0;
};

// What shaders/png/filter.comp finds of a strip.
struct Report {
  ByteCounts counts;
  std::uint32_t adler_low, adler_high;
  std::array<std::uint8_t, PngSample::most_bytes> sample;
};

KernelRequest png_kernel(const std::string& name) { return {ShaderSource::embedded("png/" + name + ".comp")}; }

std::size_t strip_count(const PixelLayout& layout) { return ceil_div(layout.height, png_strip_rows(layout)); }

// The host makes each strip's code between the two steps, and so knows every size before any is written.
class BatchEncoder {
 public:
  BatchEncoder(const Context& gpu, std::span<const Picture> pictures) : gpu_(gpu), pixels_(span_of(pictures)) {
    BufferLayout filtered(run_bytes);
    BufferLayout reports(word);
    for (const auto& [layout, pixels] : pictures) {
      for (std::size_t top = 0; top < layout.height; top += png_strip_rows(layout)) {
        const std::size_t length = std::min(png_strip_rows(layout), layout.height - top) * (layout.row_bytes() + 1);
        const PngSample sample(length);
        rows_.push_back({
            .pixels_at = offset_within(pixels_, pixels, word),
            .row_bytes = narrow<std::uint32_t>(layout.row_bytes()),
            .pixel_bytes = narrow<std::uint32_t>(layout.pixel_bytes()),
            .sample_bytes = narrow<std::uint32_t>(layout.sample_bytes()),
            .top = narrow<std::uint32_t>(top),
            .size = narrow<std::uint32_t>(length),
            .filtered_at = filtered.add(ceil_div(length, run_bytes)),
            .report_at = reports.add(sizeof(Report) / word),
            .sample_first = narrow<std::uint32_t>(sample.first),
            .sample_size = narrow<std::uint32_t>(sample.size),
        });
      }
    }
    scratch_ = suballocate(gpu, std::array{filtered.bytes(), reports.bytes()});
  }

  // Gives a Report for each strip.
  Staging filter() const {
    BatchTable table;
    std::vector<BatchTable::Item> items;
    items.reserve(rows_.size());
    for (const StripRow& row : rows_) items.push_back({table.add_row(row), 1});
    const Launch launch = table.launch_for(items);
    Batch batch = gpu_.batch();
    const Tensor rows = table.upload(gpu_, batch);
    batch.dispatch(gpu_.compile(png_kernel("filter")), {rows, pixels_, scratch_[Filtered], scratch_[Reports]}, launch);
    Staging reports = download_all(gpu_, batch, {&scratch_[Reports], 1})[0];
    batch.submit().wait();
    return reports;
  }

  // Gives the strips of all the pictures in turn.
  Strips code(std::span<const Report> reports) {
    std::vector<std::optional<LiteralCode>> codes;
    BatchTable table;
    BufferLayout coded(word);
    std::vector<BatchTable::Item> items;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      StripRow& row = rows_[i];
      const std::optional<LiteralCode>& code =
          codes.emplace_back(literal_code_for(reports[i].counts, ByteView(reports[i].sample).first(row.sample_size)));
      if (!code) continue;
      row.code_at = table.add_words(code->entries());
      row.coded_at = coded.add(ceil_div(buffer_bytes(*code), word));
      row.first_bit = 8 * PngStrip::room_before + LiteralCode::header_bits;
      items.push_back({table.add_row(row), 1});
    }
    Strips strips(rows_.size());
    if (items.empty()) return strips;

    const Launch launch = table.launch_for(items);
    const Tensor output = suballocate(gpu_, std::array{coded.bytes()})[0];
    Batch batch = gpu_.batch();
    const Tensor rows = table.upload(gpu_, batch);
    batch.fill(output, 0);
    batch.dispatch(gpu_.compile(png_kernel("code")), {rows, scratch_[Filtered], output}, launch);
    const Staging fetched = download_all(gpu_, batch, {&output, 1})[0];
    batch.submit().wait();

    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (!codes[i]) continue;
      const LiteralCode& code = codes[i].value();
      const Staging buffer = fetched.slice(rows_[i].coded_at * word, buffer_bytes(code));
      const bool is_last = i + 1 == rows_.size() || rows_[i + 1].top == 0;
      code.add_framing(buffer.bytes().subspan(PngStrip::room_before, code.block_bytes()), is_last);
      strips[i] = {Array(DType::U8, {buffer.bytes().size()}, buffer), code.block_bytes(),
                   reports[i].adler_high << 16 | reports[i].adler_low};
    }
    return strips;
  }

 private:
  enum Scratch : std::size_t { Filtered, Reports };

  static Tensor span_of(std::span<const Picture> pictures) {
    std::vector<Tensor> parts;
    parts.reserve(pictures.size());
    for (const Picture& picture : pictures) parts.push_back(picture.pixels);
    return spanning(parts);
  }

  static std::size_t buffer_bytes(const LiteralCode& code) {
    return PngStrip::room_before + code.block_bytes() + PngStrip::room_after;
  }

  const Context& gpu_;
  Tensor pixels_;
  std::vector<StripRow> rows_;
  std::vector<Tensor> scratch_;
};

}  // namespace

std::string_view why_not_encodable(const PixelLayout& layout) {
  if (layout.bytes() < PngSample::searched_bytes) return "it is small";
  // A strip is one workgroup's, whose loops must stay within max_loop_iterations.
  if (layout.row_bytes() > 256 * kibibyte) return "its rows are long";
  return layout.bytes() > INT32_MAX ? "it is too large for the device" : "";
}

// A Huffman code takes less than 9 bits for a byte.
std::size_t encoding_bytes(const PixelLayout& layout) {
  const std::size_t filtered = layout.bytes() + layout.height;
  return 2 * (filtered + filtered / 8 + strip_count(layout) * (sizeof(Report) + 2 * kibibyte));
}

std::vector<KernelRequest> encoding_kernels() { return {png_kernel("filter"), png_kernel("code")}; }

std::vector<Strips> encode(const Context& gpu, std::span<const Picture> pictures) {
  if (pictures.empty()) return {};
  BatchEncoder encoder(gpu, pictures);
  const Staging reports = encoder.filter();
  Strips all = encoder.code(view_as<Report>(reports.bytes()));
  std::vector<Strips> results;
  results.reserve(pictures.size());
  for (auto next = std::move_iterator(all.begin()); const Picture& picture : pictures) {
    const auto end = next + narrow<std::ptrdiff_t>(strip_count(picture.layout));
    results.emplace_back(next, end);
    next = end;
  }
  return results;
}

}  // namespace gpuc::png
