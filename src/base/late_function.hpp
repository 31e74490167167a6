#pragma once

#include <dlfcn.h>

#include "base/fail.hpp"

namespace gpuc {

/// A function of a library that is slow to load, and so is loaded when first needed rather than by every command.
template <class Function>
Function* late_function(const char* library, const char* name) {
  auto* handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  auto* symbol = handle ? dlsym(handle, name) : nullptr;
  if (!symbol) fail("{}", dlerror());
  return reinterpret_cast<Function*>(symbol);
}

}  // namespace gpuc
