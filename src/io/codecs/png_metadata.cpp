#include "io/codecs/png_metadata.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/byte_reader.hpp"
#include "base/checked.hpp"
#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/codecs/deflate.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/iptc.hpp"

namespace gpuc {
namespace {

using namespace std::string_view_literals;

constexpr double inches_per_metre = 1 / metres_per_inch;
constexpr std::string_view xmp_key = "XML:com.adobe.xmp";
constexpr std::string_view raw_profile = "Raw profile type ";

std::string_view take_string(ByteReader& reader) {
  const std::string_view rest = text_of(ByteReader(reader).rest());
  const std::string_view text = rest.substr(0, rest.find('\0'));
  reader.take(text.size() + 1);
  return text;
}

Bytes expanded(ByteView stream, std::size_t& room) {
  std::optional<Bytes> bytes = zlib_expand(stream, room);
  if (!bytes) {
    room /= 2;  // A failure costs work too, so many bad chunks must not each get the whole limit.
    fail("bad compressed data");
  }
  room -= bytes->size();
  return *std::move(bytes);
}

TextEntry parse_text(std::string_view type, ByteView data, std::size_t& room) {
  ByteReader reader(data);
  TextEntry entry{std::string(take_string(reader))};
  if (type == "iTXt") {
    const bool compressed = reader.take(2)[0] != 0;
    take_string(reader);  // The language,
    take_string(reader);  // and the key in it.
    entry.text = compressed ? text_of(expanded(reader.rest(), room)) : text_of(reader.rest());
    return entry;
  }
  if (type == "zTXt") reader.take(1);
  entry.text = as_utf8(type == "zTXt" ? text_of(expanded(reader.rest(), room)) : text_of(reader.rest()));
  return entry;
}

// ImageMagick's and ExifTool's way to hold binary metadata in text: a name, a length, and then hexadecimal digits.
Bytes from_raw_profile(std::string_view text) {
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  Bytes bytes;
  bool low_half = false;
  for (std::size_t i = 2; i < lines.size(); ++i) {
    for (const char c : lower_case(lines[i])) {
      const std::size_t digit = "0123456789abcdef"sv.find(c);
      if (digit == std::string_view::npos) continue;
      if (!low_half) bytes.push_back(0);
      bytes.back() = static_cast<std::uint8_t>(bytes.back() * std::size_t{16} + digit);
      low_half = !low_half;
    }
  }
  return bytes;
}

std::string to_raw_profile(std::string_view name, ByteView bytes) {
  constexpr std::size_t bytes_per_line = 36;
  std::string text = fmt::format("\n{}\n{:8}", name, bytes.size());
  for (std::size_t i = 0; i < bytes.size(); ++i)
    text += fmt::format("{}{:02x}", i % bytes_per_line == 0 ? "\n" : "", bytes[i]);
  return text + '\n';
}

void absorb_text(TextEntry entry, Metadata& metadata) {
  const std::string kind = entry.key.starts_with(raw_profile) ? lower_case(entry.key.substr(raw_profile.size())) : "";
  if (entry.key == xmp_key) {
    metadata.xmp = std::move(entry.text);
  } else if (kind == "xmp") {
    metadata.xmp = text_of(from_raw_profile(entry.text));
  } else if (kind == "exif" || kind == "app1") {
    if (metadata.exif.empty()) metadata.exif = without_exif_prefix(from_raw_profile(entry.text));
  } else if (kind == "iptc" || kind == "8bim") {
    if (metadata.iptc.empty()) metadata.iptc = unwrap_iptc(from_raw_profile(entry.text));
  } else if (!entry.key.empty()) {
    metadata.texts.push_back(std::move(entry));
  }
}

PngChunk text_chunk(std::string_view key, std::string_view text) {
  const bool ascii = key != xmp_key && std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
  return {ascii ? "tEXt" : "iTXt",
          to_bytes(bytes_of(fmt::format("{}{}{}", key, ascii ? "\0"sv : "\0\0\0\0\0"sv, text)))};
}

}  // namespace

bool absorb_png_chunk(std::string_view type, ByteView data, Metadata& metadata, std::size_t& room) try {
  ByteReader reader(data);
  if (type == "iCCP") {
    // Before cICP, a profile of this name was the way to say PQ.
    if (take_string(reader) == "ITUR_2100_PQ_FULL")
      metadata.png_colour.push_back({"cICP", {Cicp::bt2020, Cicp::pq, 0, 1}});
    reader.take(1);
    metadata.icc = expanded(reader.rest(), room);
  } else if (type == "eXIf") {
    metadata.exif = without_exif_prefix(data);
  } else if (type == "tEXt" || type == "zTXt" || type == "iTXt") {
    absorb_text(parse_text(type, data, room), metadata);
  } else if (type == "gAMA" || type == "cHRM" || type == "sRGB" || type == "cICP" || type == "cLLI" || type == "mDCV") {
    metadata.png_colour.push_back({std::string(type), to_bytes(data)});
  } else if (type == "pHYs") {
    const std::array density{reader.read<std::uint32_t>() / inches_per_metre,
                             reader.read<std::uint32_t>() / inches_per_metre};
    if (reader.read<std::uint8_t>() == 1) metadata.dots_per_inch = density;
  }
  return true;
} catch (const Error&) {
  return false;
}

void interpret_png_colour(Metadata& metadata) {
  std::set<std::string> seen;
  std::erase_if(metadata.png_colour, [&](const PngChunk& chunk) { return !seen.insert(chunk.type).second; });
  const auto data_of = [&](std::string_view type) {
    const auto found = std::ranges::find(metadata.png_colour, type, &PngChunk::type);
    return found == metadata.png_colour.end() ? ByteView() : ByteView(found->data);
  };
  const auto numbers_in = [&](std::string_view type, double unit) {
    std::vector<double> numbers;
    for (ByteReader reader(data_of(type)); reader.remaining() >= 4;)
      numbers.push_back(reader.read<std::uint32_t>() * unit);
    return numbers;
  };
  if (const ByteView codes = data_of("cICP"); codes.size() == 4)
    metadata.cicp = {.primaries_code = codes[0], .transfer_code = codes[1], .full_range = codes[3] != 0};

  // The brightest pixel, or else the brightest that the mastering display could show. 0 means unknown.
  const std::vector<double> display = numbers_in("mDCV", 1e-4);
  const std::vector<double> content = numbers_in("cLLI", 1e-4);
  if (display.size() == 6 && display[4] > 0) metadata.peak_nits = display[4];
  if (content.size() == 2 && content[0] > 0) metadata.peak_nits = content[0];

  std::vector<double> points = numbers_in("cHRM", 1e-5);
  if (points.size() == 8) std::ranges::rotate(points, points.begin() + 2);  // The chunk has white first.
  const std::vector<double> inverse_gamma = numbers_in("gAMA", 1e-5);
  const double gamma = inverse_gamma.size() == 1 && inverse_gamma[0] > 0 ? 1 / inverse_gamma[0] : 0;
  if (seen.contains("sRGB")) {
    metadata.colorimetry = Colorimetry();
  } else if (const Colorimetry given = Colorimetry::with_gamma(Primaries::from(points), {gamma, gamma, gamma});
             !given.is_srgb()) {
    metadata.colorimetry = given;
  }
}

std::vector<PngChunk> png_chunks_of(const Metadata& metadata) {
  std::vector<PngChunk> chunks = metadata.png_colour;
  if (!metadata.icc.empty()) {
    // A file may not have both sRGB and iCCP.
    std::erase_if(chunks, [](const PngChunk& chunk) { return chunk.type == "sRGB"; });
    chunks.push_back({"iCCP", to_bytes(bytes_of("ICC profile\0\0"sv))});
    append(chunks.back().data, zlib_compress(metadata.icc));
  }
  if (metadata.dots_per_inch) {
    Bytes data;
    for (const double dots : *metadata.dots_per_inch) {
      append_integer(data,
                     static_cast<std::uint32_t>(std::clamp(std::round(dots * inches_per_metre), 1.0, 0x1p31 - 1)));
    }
    data.push_back(1);
    chunks.push_back({"pHYs", data});
  }
  if (!metadata.exif.empty()) chunks.push_back({"eXIf", metadata.exif});
  if (!metadata.xmp.empty()) chunks.push_back(text_chunk(xmp_key, metadata.xmp));
  if (!metadata.iptc.empty()) {
    chunks.push_back(text_chunk(std::string(raw_profile) + "iptc", to_raw_profile("iptc", wrap_iptc(metadata.iptc))));
  }
  for (const TextEntry& entry : metadata.texts) chunks.push_back(text_chunk(entry.key, entry.text));
  return chunks;
}

}  // namespace gpuc
