// Array files.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/target.hpp"
#include "io/array_file.hpp"
#include "io/array_reader.hpp"
#include "io/array_writer.hpp"
#include "io/codecs/libtiff.hpp"
#include "io/codecs/reader.hpp"
#include "io/codecs/tiff_writer.hpp"
#include "io/container.hpp"
#include "io/gdal/reader.hpp"
#include "io/npy.hpp"

namespace gpuc::fuzz {
namespace {

template <class Write>
std::string written_by(const Write& write) {
  const Descriptor file(memfd_create("output", MFD_CLOEXEC));
  Output output(Descriptor::borrow(file.get()), "output");
  write(output);
  lseek(file.get(), 0, SEEK_SET);
  return std::string(text_of(Input(Descriptor::borrow(file.get()), "output").read_rest()));
}

Array round_trip(const Array& array, ArrayFormat format) {
  Input again = file_of(written_by(
      [&](Output& output) { ArrayWriter(output, format, array.dtype(), array.shape()).append(array.bytes()); }));
  return read_array(again).array;
}

void npy(std::string_view input) {
  Input file = file_of(input);
  const Array array = read_npy(file);
  const Array again = round_trip(array, ArrayFormat::Npy);
  require(again.shape() == array.shape() && std::ranges::equal(again.bytes(), array.bytes()), ".npy reads back");
  const Array streamed = open_array_file(file_of(input)).array.values().to_host();
  require(std::ranges::equal(streamed.bytes(), array.bytes()), "streaming reads the same");
}

std::vector<std::string> npy_seeds() {
  std::vector<std::string> seeds;
  for (const std::string_view header : {"{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }",
                                        "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3, 4L), }",
                                        R"({"shape": (), "descr": "|b1", "fortran_order": False})"}) {
    seeds.push_back(
        fmt::format("{}\1{}{}{}{}{:x<48}", npy_magic, '\0', static_cast<char>(header.size()), '\0', header, "12"));
  }
  return seeds;
}

void text(std::string_view input) {
  Input file = file_of(input);
  const Array array = read_array(file).array;
  if (array.dtype() != DType::F64 || array.shape().size() != 2 || array.bytes().empty() ||
      array.bytes().size() > 1 << 16)
    return;
  const Array again = round_trip(array, ArrayFormat::Tsv);
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  require(again.shape() == array.shape() && std::ranges::equal(again.values<double>(), array.values<double>(), same),
          "text reads back exactly");
}

std::vector<std::string> text_seeds() {
  using namespace std::string_literals;
  return {"1,2.5,-3e2\n4,nan,inf\n", "\xef\xbb\xbfTitle\r\n\r\n;a;b\r\nx;1,5;\"1.234,5\"\r\ny;2;3\r\n;;\r\n",
          "# comment\n1.5D+03  +2\n3\t4\n", "sep=|\n\"a\"|\"b\"\n1'000|2\n", "\xff\xfe\x31\0\t\0\x32\0\n\0"s};
}

void integers(std::string_view input) {
  Input file = file_of(input);
  read_array(file, {.type = DType::I64});
}

std::vector<std::string> matrix_market_seeds() {
  return {"%%MatrixMarket matrix coordinate real symmetric\n% comment\n3 3 2\n1 1 2.5\n3 1 -1\n",
          "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n",
          "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n2 3\n", "9007199254740993,1e3\n"};
}

// GDAL would open the paths that a file names, as in a VRT or in a TIFF's metadata.
void refuse_unless_plain_tiff(ByteView file) {
  if (!looks_like_tiff(file)) fail("it is not a TIFF");
  const TiffFile tiff(file);
  const bool has_raster_tags = std::ranges::any_of(gdal::tiff_tags, [&](std::uint16_t tag) { return tiff.has(tag); });
  if (has_raster_tags || tiff.count_contents().mask) fail("it is for GDAL");
}

void raster(std::string_view input) {
  refuse_unless_plain_tiff(bytes_of(input));
  for (const std::optional<std::string>& bands : {std::optional<std::string>(), {"1"}, {"1,1"}}) {
    const AnnotatedArray raster = open_array_file(file_of(input), {bands}).array;
    const std::size_t count = element_count(raster.info().shape);
    Bytes part(std::min<std::size_t>(count, 5000) * size_of(raster.info().dtype));
    raster.values().read(0, part);
    raster.values().read(count - part.size() / size_of(raster.info().dtype), part);
  }
}

std::vector<std::string> raster_seeds() {
  std::vector<std::string> seeds;
  for (const ArrayInfo& info : {ArrayInfo{DType::F32, {4, 5}}, ArrayInfo{DType::U16, {2, 4, 5}}}) {
    seeds.push_back(written_by([&](Output& output) {
      TiffWriter writer(TiffDescription::of(info), nullptr);
      writer.append(Bytes(80, 7));
      output.write(writer.finish());
    }));
  }
  return seeds;
}

template <ContainerFormat Format>
void container(std::string_view input) {
  visit_container(file_of(input), Format, [](const ContainedArray& entry, const std::function<Array()>& open) {
    const Array array = open();
    require(array.shape() == entry.shape && array.dtype() == entry.dtype, "an array is as it was listed");
    if (array.size_bytes() < mebibyte) array.to_host();
  });
}

template <ArrayFormat Format>
std::vector<std::string> container_seeds() {
  return {written_by([](Output& output) { ArrayWriter(output, Format, DType::I16, {2, 3}).append(Bytes(12, 7)); })};
}

void columns(std::string_view input) {
  Input file = file_of(input);
  const Array array = read_array(file, {.missing = "nan"}, "b,a").array;
  require(array.shape().size() == 1 || array.shape()[1] == 2, "it has the columns that were named");
}

std::vector<std::string> columns_seeds() {
  return {",a,note,b\n0,1.5,\"two\nlines, \"\"quoted\"\"\",True\n1,,#2,NA\n",
          "Title\r\n\"a\";\"b\"\r\n\"r1\";1,5;2\r\n", "# a b\n1 2\n"};
}

}  // namespace

std::vector<Target> array_targets() {
  return {{"npy", npy, npy_seeds},
          {"text", text, text_seeds},
          {"matrix_market", integers, matrix_market_seeds},
          {"raster", raster, raster_seeds},
          {"npz", container<ContainerFormat::Npz>, container_seeds<ArrayFormat::Npz>},
          {"safetensors", container<ContainerFormat::Safetensors>, container_seeds<ArrayFormat::Safetensors>},
          {"columns", columns, columns_seeds}};
}

}  // namespace gpuc::fuzz
