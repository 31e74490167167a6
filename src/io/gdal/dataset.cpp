#include "io/gdal/dataset.hpp"

#include "base/checked.hpp"

namespace gpuc::gdal {
namespace {

using Crs = std::unique_ptr<c::SpatialReference, void (*)(c::SpatialReference*)>;

Crs parse_crs(const std::string& wkt) { return {GDAL(OSRNewSpatialReference)(wkt.c_str()), GDAL(OSRRelease)}; }

std::string wkt_of(c::SpatialReference* crs) {
  char* text = nullptr;
  if (crs) GDAL(OSRExportToWktEx)(crs, &text, StringList({"FORMAT=WKT2_2018"}).get());
  const std::unique_ptr<char, void (*)(char*)> owned(text, GDAL(VSIFree));
  return text ? text : "";
}

}  // namespace

Location::Location(Descriptor file) : path_(file.path()), file_(std::make_shared<const Descriptor>(std::move(file))) {}

Location Location::copy_of(const RandomAccess& bytes) {
  Descriptor file = Descriptor::in_memory();
  Bytes piece;
  for (std::size_t done = 0; done < bytes.size(); done += piece.size()) {
    piece.resize(std::min(mebibyte, bytes.size() - done));
    bytes.read(done, piece);
    write_all(file.get(), piece, "a copy in memory");
  }
  return Location(std::move(file));
}

Location Location::holding(ByteView bytes) {
  Descriptor file = Descriptor::in_memory();
  write_all(file.get(), bytes, "a copy in memory");
  return Location(std::move(file));
}

Dataset::Dataset(const Location& location, std::optional<std::size_t> overview) {
  const StringList options(overview ? std::vector{fmt::format("OVERVIEW_LEVEL={}", *overview)}
                                    : std::vector<std::string>());
  const ErrorScope errors;
  handle_.reset(GDAL(GDALOpenEx)(location.path().c_str(), c::open_raster_verbosely, nullptr, options.get(), nullptr));
  errors.check(handle_ != nullptr);
}

Dataset::Dataset(c::Object* handle, const ErrorScope& errors) : handle_(handle) { errors.check(handle_ != nullptr); }

Dataset Dataset::create(const char* driver, const std::string& path, const ArrayInfo& info,
                        std::vector<std::string> options) {
  const int type = type_code_of(info.dtype);
  if (info.dtype == DType::I8 && type == c::byte_type) options.emplace_back("PIXELTYPE=SIGNEDBYTE");
  if (info.dtype == DType::F16) options.emplace_back("NBITS=16");
  const int width = narrow<int>(info.shape[1]);
  const int height = narrow<int>(info.shape[0]);
  const int bands = narrow<int>(info.bands());
  const StringList words(std::move(options));
  const ErrorScope errors;
  c::Object* driver_handle = GDAL(GDALGetDriverByName)(driver);
  return {GDAL(GDALCreate)(driver_handle, path.c_str(), width, height, bands, type, words.get()), errors};
}

Dataset Dataset::translate(const std::string& path, std::vector<std::string> arguments) const {
  const StringList words(std::move(arguments));
  const ErrorScope errors;
  const std::unique_ptr<c::Options, void (*)(c::Options*)> options(GDAL(GDALTranslateOptionsNew)(words.get(), nullptr),
                                                                   GDAL(GDALTranslateOptionsFree));
  return {GDAL(GDALTranslate)(path.c_str(), get(), options.get(), nullptr), errors};
}

Scaling Dataset::scaling(int band_number) const {
  return {GDAL(GDALGetRasterScale)(band(band_number), nullptr), GDAL(GDALGetRasterOffset)(band(band_number), nullptr)};
}

std::optional<double> Dataset::nodata(int band_number) const {
  int has_one = 0;
  const double value = GDAL(GDALGetRasterNoDataValue)(band(band_number), &has_one);
  return has_one != 0 ? std::optional(value) : std::nullopt;
}

Georeferencing Dataset::georeferencing() const {
  Georeferencing geo;
  if (Affine transform; GDAL(GDALGetGeoTransform)(get(), transform.c.data()) == c::ok) geo.transform = transform;
  const std::span points(GDAL(GDALGetGCPs)(get()),
                         geo.transform ? 0 : narrow<std::size_t>(GDAL(GDALGetGCPCount)(get())));
  for (const c::ControlPoint& point : points)
    geo.control_points.push_back({{point.column, point.row}, {point.x, point.y, point.z}});
  geo.crs = wkt_of(points.empty() ? GDAL(GDALGetSpatialRef)(get()) : GDAL(GDALGetGCPSpatialRef)(get()));
  for (c::Texts item = GDAL(GDALGetMetadata)(get(), "RPC"); item && *item; ++item) {
    const std::string_view pair = *item;
    geo.camera_model.emplace(pair.substr(0, pair.find('=')), pair.substr(pair.find('=') + 1));
  }
  const char* kind = GDAL(GDALGetMetadataItem)(get(), "AREA_OR_POINT", nullptr);
  geo.cells_are_points = kind != nullptr && std::string_view(kind) == "Point";
  return geo;
}

void Dataset::set_georeferencing(const Georeferencing& geo) const {
  const ErrorScope errors;
  if (geo.cells_are_points) GDAL(GDALSetMetadataItem)(get(), "AREA_OR_POINT", "Point", nullptr);
  if (geo.transform) GDAL(GDALSetGeoTransform)(get(), geo.transform->c.data());
  std::vector<c::ControlPoint> points;
  points.reserve(geo.control_points.size());
  for (const auto& [cell, place] : geo.control_points)
    points.push_back({"", "", cell[0], cell[1], place[0], place[1], place[2]});
  if (!points.empty()) GDAL(GDALSetGCPs)(get(), narrow<int>(points.size()), points.data(), geo.crs.c_str());
  if (points.empty() && !geo.crs.empty()) GDAL(GDALSetProjection)(get(), geo.crs.c_str());
  for (const auto& [key, value] : geo.camera_model) GDAL(GDALSetMetadataItem)(get(), key.c_str(), value.c_str(), "RPC");
  errors.check();
}

void Dataset::close() {
  const ErrorScope errors;
  handle_.reset();
  errors.check();
}

void Dataset::Close::operator()(c::Object* handle) const { GDAL(GDALClose)(handle); }

int type_code_of(DType dtype) {
  if (dtype == DType::Bool || dtype == DType::U8) return c::byte_type;
  const std::size_t bits = dtype == DType::F16 ? 32 : 8 * size_of(dtype);
  const char* kind = is_float(dtype) ? "Float" : is_signed(dtype) ? "Int" : "UInt";
  const int code = GDAL(GDALGetDataTypeByName)(fmt::format("{}{}", kind, bits).c_str());
  if (code == 0 && dtype != DType::I8) fail("this GDAL has no {}, which came with version 3.5", name_of(dtype));
  return code == 0 ? c::byte_type : code;
}

bool is_same_crs(const std::string& a, const std::string& b) {
  if (a == b || a.empty() || b.empty()) return a == b;
  const StringList options({"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES"});
  return GDAL(OSRIsSameEx)(parse_crs(a).get(), parse_crs(b).get(), options.get()) != 0;
}

std::string crs_in_file(const std::filesystem::path& prj) {
  const Crs crs = parse_crs("");
  std::error_code ignored;
  const bool is_read = std::filesystem::is_regular_file(prj, ignored) &&
                       GDAL(OSRSetFromUserInput)(crs.get(), ("ESRI::" + prj.string()).c_str()) == c::ok;
  return is_read ? wkt_of(crs.get()) : "";
}

std::string name_of_crs(const std::string& wkt) {
  const Crs crs = parse_crs(wkt);
  const char* name = crs ? GDAL(OSRGetName)(crs.get()) : nullptr;
  return name ? name : "unknown";
}

}  // namespace gpuc::gdal
