#include "io/gdal/api.hpp"

#include <algorithm>
#include <functional>
#include <list>

#include <dlfcn.h>

#include "base/checked.hpp"

namespace gpuc::gdal {
namespace {

// Formats that hold a raster in local files. Many others can reach a server or a database.
constexpr std::array<std::string_view, 18> allowed_drivers{
    "GTiff", "VRT",     "MEM", "AAIGrid", "GRASSASCIIGrid", "JP2OpenJPEG", "netCDF", "HFA", "EHdr",
    "ENVI",  "SRTMHGT", "PNG", "JPEG",    "WEBP",           "BMP",         "GIF",    "PNM", "COG"};

using Lookup = std::function<AnyFunction(const char*)>;

thread_local std::string first_error;

void record_error(int severity, int /*number*/, const char* message) {
  const std::string_view text = message;
  const auto says = [&](std::string_view words) { return text.find(words) != std::string_view::npos; };
  const bool is_damage = severity == c::warning && (says("Corrupt") || says("Premature") || says("IO error"));
  if (first_error.empty() && (severity >= c::failure || is_damage)) first_error = text.substr(0, text.find('\n'));
}

c::HttpResult* refuse_to_fetch() {
  c::HttpResult* result = GDAL(CPLCalloc)(1, sizeof(c::HttpResult));
  result->status = 1;
  return result;
}

// While GDAL is being set up, function_named() would wait for that to end.
#define GDAL_EARLY(name) reinterpret_cast<decltype(&c::name)>(find(#name))

// A file may name others, as a VRT and a sidecar do. A handler with no callbacks takes the place of each of GDAL's
// virtual file systems, such as /vsicurl/, so that such a name cannot reach the network.
void keep_to_local_files(const Lookup& find) {
  static std::list<std::string> prefixes{"/vsicurl?"};  // GDAL keeps pointers to them.
  static char** const registered = GDAL_EARLY(VSIGetFileSystemsPrefixes)();
  static const c::Callbacks* const none = GDAL_EARLY(VSIAllocFilesystemPluginCallbacksStruct)();
  for (char** prefix = registered; *prefix; ++prefix) prefixes.emplace_back(*prefix);
  for (const std::string& prefix : prefixes) {
    if (prefix != "/vsimem/" && prefix != "/vsisubfile/") GDAL_EARLY(VSIInstallPluginHandler)(prefix.c_str(), none);
  }
  GDAL_EARLY(CPLHTTPSetFetchCallback)(refuse_to_fetch, nullptr);
  GDAL_EARLY(OSRSetPROJEnableNetwork)(0);
  GDAL_EARLY(CPLSetConfigOption)("GDAL_VRT_ENABLE_PYTHON", "NO");
  for (int i = GDAL_EARLY(GDALGetDriverCount)(); i-- > 0;) {
    c::Object* driver = GDAL_EARLY(GDALGetDriver)(i);
    if (std::ranges::count(allowed_drivers, GDAL_EARLY(GDALGetDriverShortName)(driver)) == 0)
      GDAL_EARLY(GDALDeregisterDriver)(driver);
  }
}

void set_up(const Lookup& find) {
  GDAL_EARLY(CPLSetErrorHandler)(record_error);
  GDAL_EARLY(CPLSetConfigOption)("GDAL_TIFF_INTERNAL_MASK", "YES");
  GDAL_EARLY(CPLSetConfigOption)("GDAL_ERROR_ON_LIBJPEG_WARNING", "YES");
  GDAL_EARLY(GDALAllRegister)();
  GDAL_EARLY(GDALSetCacheMax64)(64 * mebibyte);
  keep_to_local_files(find);
}

#undef GDAL_EARLY

struct Library {
  Lookup find;          // Empty if GDAL is not installed, or does not load.
  std::string failure;  // Why an installed one does not load.
};

// Each release has the next number in its library's name: 28 is 3.2.
Library load_newest() {
  constexpr int oldest = 28;
  constexpr int newer_than_any = 48;
  std::string failure;
  for (int version = newer_than_any; version >= oldest; --version) {
    const std::string file = fmt::format("libgdal.so.{}", version);
    auto* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
      // The loader's message starts with the bare name only if it found no such file.
      if (const std::string_view message = dlerror(); !message.starts_with(file)) failure = message;
      continue;
    }
    Lookup find = [library](const char* name) {
      auto* symbol = dlsym(library, name);
      if (!symbol) fail("this GDAL lacks {}; gpuc needs version 3.2 or later", name);
      return reinterpret_cast<AnyFunction>(symbol);
    };
    set_up(find);
    return {find, {}};
  }
  return {{}, failure};
}

const Library& library() {
  static const Library loaded = load_newest();
  return loaded;
}

}  // namespace

AnyFunction function_named(const char* name) {
  if (!is_installed()) fail("georeferencing, no-data and masks need {}", missing_library());
  return library().find(name);
}

bool is_installed() { return library().find != nullptr; }

std::string missing_library() {
  if (library().failure.empty()) return "GDAL's library; install the package gdal-bin, or gdal";
  return fmt::format("GDAL's library (the package gdal-bin, or gdal), which is there but does not load: {}",
                     library().failure);
}

ErrorScope::ErrorScope() { first_error.clear(); }

void ErrorScope::check(bool succeeded) const {
  if (!first_error.empty()) fail("GDAL: {}", first_error);
  if (!succeeded) fail("GDAL failed, and gave no reason");
}

StringList::StringList(std::vector<std::string> texts) : texts_(std::move(texts)) {
  for (const std::string& text : texts_) pointers_.push_back(text.c_str());
  pointers_.push_back(nullptr);
}

}  // namespace gpuc::gdal
