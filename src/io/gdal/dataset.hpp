#pragma once

#include <memory>

#include "array/annotated.hpp"
#include "base/checked.hpp"
#include "base/input.hpp"
#include "io/gdal/api.hpp"

namespace gpuc::gdal {

/// A file that GDAL can open, as often as it likes. Copies share it.
class Location {
 public:
  explicit Location(const std::filesystem::path& path) : path_(path) {}
  explicit Location(Descriptor file);
  /// In memory, for what came through a pipe.
  static Location copy_of(const RandomAccess& bytes);
  static Location holding(ByteView bytes);

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::shared_ptr<const Descriptor> file_;
};

/// An open GDAL dataset, for one thread at a time.
class Dataset {
 public:
  /// With a level, that overview of it.
  explicit Dataset(const Location& location, std::optional<std::size_t> overview = {});
  /// Takes over a handle that GDAL has just returned, or throws what it complained of.
  Dataset(c::Object* handle, const Complaints& complaints);
  /// `driver` is "GTiff" or "MEM". Only the type and the shape of `info` count.
  static Dataset create(const char* driver, const std::string& path, const ArrayInfo& info,
                        std::vector<std::string> options = {});

  c::Object* get() const { return handle_.get(); }
  std::string_view driver() const { return GDAL(GDALGetDriverShortName)(GDAL(GDALGetDatasetDriver)(get())); }
  /// From 1.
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
