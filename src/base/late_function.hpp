#pragma once

#include <dlfcn.h>

#include "base/fail.hpp"

namespace gpuc {

/// Finds a function with dlopen, so that only the commands that need a library pay for loading it.
/// The library is never unloaded. Thread-safe. Throws if either is missing.
template <class Function>
Function* late_function(const char* library, const char* name) {
  auto* handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  auto* symbol = handle ? dlsym(handle, name) : nullptr;
  if (!symbol) fail("{}", dlerror());
  return reinterpret_cast<Function*>(symbol);
}

/// An optional library, which is loaded on first use.
struct LateLibrary {
  const char* file;
  const char* advice;  ///< The message if it is missing, which names the package to install.
};

template <class Function>
Function* late_function(const LateLibrary& library, const char* name) try {
  return late_function<Function>(library.file, name);
} catch (const Error& error) {
  fail("{} ({})", library.advice, error.what());
}

}  // namespace gpuc

/// A function of a LateLibrary, with the type that its header declares. Each use looks it up once.
#define GPUC_LATE(library, name)                                                      \
  [] {                                                                                \
    static auto* const found = ::gpuc::late_function<decltype(name)>(library, #name); \
    return found;                                                                     \
  }()
