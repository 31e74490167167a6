// Array files.

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "array/convert.hpp"
#include "base/encoding.hpp"
#include "fuzz/target.hpp"
#include "io/array_file.hpp"
#include "io/array_reader.hpp"
#include "io/array_writer.hpp"
#include "io/codecs/libtiff.hpp"
#include "io/codecs/reader.hpp"
#include "io/codecs/tiff_writer.hpp"
#include "io/container.hpp"
#include "io/gdal/ascii_grid.hpp"
#include "io/gdal/reader.hpp"
#include "io/gdal/vrt.hpp"
#include "io/npy.hpp"
#include "io/selection.hpp"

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

// The names in a VRT, none of which is opened.
void vrt(std::string_view input) {
  for (const gdal::SourceGroup& group : gdal::parse_vrt_sources(input, "folder")) {
    for (const std::filesystem::path& source : group)
      require(source.native().find("://") == std::string::npos, "no source is a URL");
  }
}

std::vector<std::string> vrt_seeds() {
  return {R"(<VRTDataset><VRTRasterBand><SimpleSource><SourceFilename relativeToVRT="1">a:/b.tif</SourceFilename>
</SimpleSource><ComplexSource SourceFilename="c.tif"/></VRTRasterBand></VRTDataset>)",
          R"(<VRTDataset><GDALWarpOptions><SourceDataset>NETCDF:"a.nc":rain</SourceDataset>
<DEMPath><![CDATA[d.tif]]></DEMPath></GDALWarpOptions></VRTDataset>)"};
}

// GDAL would read the header, so a fixed shape and each likely type stand in for it.
void ascii_grid(std::string_view input) {
  Input file = file_of(input);
  if (!gdal::is_ascii_grid(file)) fail("it is not a grid");
  const std::string plain = normalise_text(input);
  const auto cells_as = [&](DType dtype, std::optional<double> nodata) {
    ArrayInfo header{dtype, {2, 3}};
    header.nodata = nodata;
    return convert(gdal::read_grid_cells({"input", plain}, header).values().to_host(), DType::F64);
  };
  const Array exact = cells_as(DType::F64, {});
  const auto is_kept = [](double value, double read) { return value != std::floor(value) || value == read; };
  for (const DType dtype : {DType::I32, DType::F32}) {
    const Array cells = cells_as(dtype, {});
    require(std::ranges::equal(exact.values<double>(), cells.values<double>(), is_kept), "whole numbers are exact");
    require(cells_as(dtype, -9999).shape() == exact.shape(), "a no-data value leaves the shape alone");
  }
}

std::vector<std::string> ascii_grid_seeds() {
  const std::string esri = "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9999\n";
  return {esri + "1 2 3\n4 -9999 +6\n", esri + "1.5 2e3 -3\r\n4 -9999.0 6\r\n",
          "north: 2\nsouth: 0\neast: 3\nwest: 0\nrows: 2\ncols: 3\n* 1 2\n3,5 16777217 0\n"};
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

// FILE:PART, where the only files are a table and an array of three bands. Both have two rows.
void file_part(std::string_view input) {
  static const std::map<std::string, std::string> files{
      {"t.csv", "a,b,\"c,d\"\n1,2,3\n4,5,6\n"},
      {"12:00.npy", std::string(text_of(npy_preamble(DType::U8, {2, 1, 3}))) + "abcdef"}};
  const std::string path(input);
  const SelectedPath selected = split_after_file(path, [](const std::string& name) { return files.contains(name); });
  for (const auto& [file, part] : {selected, split_output(path)})
    require((part ? file + ':' + *part : file) == path, "splitting loses nothing");
  if (!files.contains(selected.file)) return;
  const Array values = open_array_file(file_of(files.at(selected.file)), {selected.part}).array.values().to_host();
  require(values.shape().at(0) == 2, "a part has every row");
}

std::vector<std::string> file_part_seeds() {
  return {"t.csv:b,a", "t.csv:c,d", "12:00.npy:3,1", "12:00.npy:2", "w.npz:layer:0", "*.tif:4"};
}

}  // namespace

std::vector<Target> array_targets() {
  return {{"npy", npy, npy_seeds},
          {"text", text, text_seeds},
          {"matrix_market", integers, matrix_market_seeds},
          {"raster", raster, raster_seeds},
          {"vrt", vrt, vrt_seeds},
          {"ascii_grid", ascii_grid, ascii_grid_seeds},
          {"npz", container<ContainerFormat::Npz>, container_seeds<ArrayFormat::Npz>},
          {"safetensors", container<ContainerFormat::Safetensors>, container_seeds<ArrayFormat::Safetensors>},
          {"columns", columns, columns_seeds},
          {"file_part", file_part, file_part_seeds}};
}

}  // namespace gpuc::fuzz
