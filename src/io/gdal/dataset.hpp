#pragma once

#include <memory>

#include "array/annotated.hpp"
#include "base/checked.hpp"
#include "base/input.hpp"
#include "io/gdal/api.hpp"

namespace gpuc::gdal {

/// A path that GDAL can open any number of times. It may stand for a descriptor, which is then kept open for as long as
/// any copy of the Location lives.
class Location {
 public:
  explicit Location(const std::filesystem::path& path) : path_(path) {}
  explicit Location(Descriptor file);
  /// These copy the bytes to a file in memory, for input that has no path.
  static Location copy_of(const RandomAccess& bytes);
  static Location holding(ByteView bytes);

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::shared_ptr<const Descriptor> file_;
};

/// Owns an open GDAL dataset. For one thread at a time; threads that share a file each open their own.
class Dataset {
 public:
  /// Opens it for reading. With `overview`, it opens that level of the overviews in place of the raster.
  explicit Dataset(const Location& location, std::optional<std::size_t> overview = {});
  /// Takes ownership of a handle that GDAL has just returned. Throws if it is null, or if `errors` has recorded one.
  Dataset(c::Object* handle, const ErrorScope& errors);
  /// `driver` is "GTiff" or "MEM". Only the type and the shape of `info` count.
  static Dataset create(const char* driver, const std::string& path, const ArrayInfo& info,
                        std::vector<std::string> options = {});

  /// A copy at `path`, as gdal_translate would make it with these arguments.
  Dataset translate(const std::string& path, std::vector<std::string> arguments) const;

  c::Object* get() const { return handle_.get(); }
  std::string_view driver() const { return GDAL(GDALGetDriverShortName)(GDAL(GDALGetDatasetDriver)(get())); }
  /// Bands are numbered from 1. The dataset owns them.
  c::Object* band(int number) const { return GDAL(GDALGetRasterBand)(get(), number); }

  std::size_t band_count() const { return narrow<std::size_t>(GDAL(GDALGetRasterCount)(get())); }
  Scaling scaling(int band_number) const;
  std::optional<double> nodata(int band_number) const;
  Georeferencing georeferencing() const;
  void set_georeferencing(const Georeferencing& geo) const;

  /// Throws if what was written did not all reach the file.
  void close();

 private:
  struct Close {
    void operator()(c::Object* handle) const;
  };
  std::unique_ptr<c::Object, Close> handle_;
};

/// GDAL's code for the type in which such elements are read and written. Before version 3.7, i8 goes as bytes.
int type_code_of(DType dtype);

/// Whether two texts of WKT describe one coordinate system.
bool is_same_crs(const std::string& a, const std::string& b);
/// From an Esri .prj file, as WKT. Empty if there is none.
std::string crs_in_file(const std::filesystem::path& prj);
std::string name_of_crs(const std::string& wkt);

}  // namespace gpuc::gdal
