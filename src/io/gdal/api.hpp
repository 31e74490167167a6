#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/fail.hpp"

// The part of GDAL's C interface that gpuc uses, which is the same from version 3.2 on. GDAL takes 60 ms to load and
// is optional, so it is loaded on first use, and building needs none of its headers.

// NOLINTBEGIN(readability-identifier-naming): the names are GDAL's.
namespace gpuc::gdal::c {

struct Object;  // A driver, a dataset or a band.
struct SpatialReference;
struct Options;
struct Callbacks;
struct HttpResult {
  int status;
  char* content_type;
  char* error;
  std::array<std::uint64_t, 8> rest;
};
struct ControlPoint {
  const char* id;
  const char* info;
  double column, row, x, y, z;
};
using Text = const char*;
using Texts = const char* const*;
using Cells = std::uint8_t*;

constexpr int ok = 0, warning = 2, failure = 3;
constexpr int read = 0, write = 1;
constexpr int byte_type = 1;
constexpr int red_band = 3, green_band = 4, blue_band = 5, alpha_band = 6;  ///< Lower ones: none, grey and palette.
constexpr int mask_all_valid = 1, mask_per_dataset = 2, mask_nodata = 8;
constexpr unsigned open_raster_verbosely = 0x42;

void CPLSetConfigOption(Text key, Text value);
void CPLSetErrorHandler(void (*handler)(int severity, int number, Text message));
void CPLHTTPSetFetchCallback(HttpResult* (*fetch)(), std::nullptr_t);
HttpResult* CPLCalloc(std::size_t count, std::size_t size);
void VSIFree(char* memory);
char** VSIGetFileSystemsPrefixes();
Callbacks* VSIAllocFilesystemPluginCallbacksStruct();
int VSIInstallPluginHandler(Text prefix, const Callbacks* callbacks);

void GDALAllRegister();
void GDALSetCacheMax64(std::int64_t bytes);
int GDALGetDriverCount();
Object* GDALGetDriver(int index);
Object* GDALGetDriverByName(Text name);
Text GDALGetDriverShortName(Object* driver);
void GDALDeregisterDriver(Object* driver);
int GDALGetDataTypeByName(Text name);
Text GDALGetDataTypeName(int type);
int GDALDataTypeUnion(int a, int b);

Object* GDALOpenEx(Text path, unsigned flags, Texts drivers, Texts options, Texts siblings);
Object* GDALCreate(Object* driver, Text path, int width, int height, int bands, int type, Texts options);
void GDALClose(Object* dataset);
void GDALFlushCache(Object* dataset);
Object* GDALGetDatasetDriver(Object* dataset);
int GDALGetRasterXSize(Object* dataset);
int GDALGetRasterYSize(Object* dataset);
int GDALGetRasterCount(Object* dataset);
Object* GDALGetRasterBand(Object* dataset, int number);
int GDALCreateDatasetMaskBand(Object* dataset, int flags);
int GDALDatasetRasterIO(Object* dataset, int direction, int left, int top, int width, int height, Cells cells,
                        int cells_width, int cells_height, int type, int band_count, const int* bands, int cell_step,
                        int row_step, int band_step);

int GDALGetGeoTransform(Object* dataset, double* transform);
int GDALSetGeoTransform(Object* dataset, const double* transform);
SpatialReference* GDALGetSpatialRef(Object* dataset);
SpatialReference* GDALGetGCPSpatialRef(Object* dataset);
int GDALSetProjection(Object* dataset, Text wkt);
int GDALGetGCPCount(Object* dataset);
const ControlPoint* GDALGetGCPs(Object* dataset);
int GDALSetGCPs(Object* dataset, int count, const ControlPoint* points, Text wkt);
Texts GDALGetMetadata(Object* object, Text domain);
Text GDALGetMetadataItem(Object* object, Text key, Text domain);
int GDALSetMetadataItem(Object* object, Text key, Text value, Text domain);
Text GDALGetDescription(Object* object);

int GDALGetRasterDataType(Object* band);
int GDALGetRasterBandXSize(Object* band);
int GDALGetOverviewCount(Object* band);
Object* GDALGetOverview(Object* band, int level);
void GDALGetBlockSize(Object* band, int* width, int* height);
double GDALGetRasterNoDataValue(Object* band, int* has_one);
int GDALSetRasterNoDataValue(Object* band, double value);
double GDALGetRasterScale(Object* band, int* has_one);
double GDALGetRasterOffset(Object* band, int* has_one);
Object* GDALGetRasterColorTable(Object* band);
int GDALGetRasterColorInterpretation(Object* band);
int GDALGetMaskFlags(Object* band);
Object* GDALGetMaskBand(Object* band);
int GDALRasterIO(Object* band, int direction, int left, int top, int width, int height, Cells cells, int cells_width,
                 int cells_height, int type, int cell_step, int row_step);

Options* GDALTranslateOptionsNew(Texts words, std::nullptr_t);
void GDALTranslateOptionsFree(Options* options);
Object* GDALTranslate(Text path, Object* source, const Options* options, int* is_usage_error);
Options* GDALWarpAppOptionsNew(Texts words, std::nullptr_t);
void GDALWarpAppOptionsFree(Options* options);
Object* GDALWarp(Text path, Object* target, int count, Object* const* sources, const Options* options,
                 int* is_usage_error);

void OSRSetPROJEnableNetwork(int enabled);
SpatialReference* OSRNewSpatialReference(Text wkt);
int OSRSetFromUserInput(SpatialReference* crs, Text description);
void OSRRelease(SpatialReference* crs);
int OSRExportToWktEx(SpatialReference* crs, char** wkt, Texts options);
int OSRIsSameEx(SpatialReference* a, SpatialReference* b, Texts options);
Text OSRGetName(SpatialReference* crs);

}  // namespace gpuc::gdal::c
// NOLINTEND(readability-identifier-naming)

/// GDAL(GDALClose)(dataset) calls that function. It throws, naming the package, if GDAL is not installed.
#define GDAL(name) reinterpret_cast<decltype(&::gpuc::gdal::c::name)>(::gpuc::gdal::function_named(#name))

namespace gpuc::gdal {

using AnyFunction = void (*)();

/// Loads GDAL if need be, and finds one of its functions. Thread-safe. Use it through the GDAL macro.
AnyFunction function_named(const char* name);

/// Tries to load GDAL, once in a process. Thread-safe.
bool is_installed();

/// For when is_installed() is false: words to follow "needs", with what to install or why it does not load.
std::string missing_library();

/// Records the first error that GDAL reports on this thread, from its construction on.
/// Make one before a group of calls, and check() it after them. Scopes do not nest: a new one forgets what was
/// recorded.
class ErrorScope {
 public:
  ErrorScope();

  /// Throws the recorded error. A warning of corrupt data counts as one. If there is none, it throws unless
  /// `succeeded`.
  void check(bool succeeded = true) const;
};

/// A null-terminated array of C strings, as GDAL takes its options. It owns the strings.
class StringList {
 public:
  explicit StringList(std::vector<std::string> texts);
  StringList(const StringList&) = delete;
  StringList& operator=(const StringList&) = delete;
  ~StringList() = default;

  c::Texts get() const { return pointers_.data(); }

 private:
  std::vector<std::string> texts_;
  std::vector<const char*> pointers_;
};

}  // namespace gpuc::gdal
