#include "matmul/cpu.hpp"

#include <algorithm>
#include <cstdlib>

#include <cblas.h>
#include <dlfcn.h>

#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc::matmul {
namespace {

using Sgemm = decltype(&cblas_sgemm);

// OpenBLAS starts a spinning thread for each core as it loads. Linked in the usual way, it would tax every command.
Sgemm load_sgemm() {
  auto* library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
  auto* symbol = library ? dlsym(library, "cblas_sgemm") : nullptr;
  if (!symbol) fail("cannot multiply on the CPU: {}; install libopenblas0", dlerror());
  return reinterpret_cast<Sgemm>(symbol);
}

}  // namespace

void steer_blas() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return;
  setenv("OPENBLAS_CORETYPE", __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell", 0);
#endif
}

void multiply_on_cpu(const Product& product) {
  if (product.dims.flops() == 0) {
    std::ranges::fill(product.c, 0.0F);
    return;
  }
  static const Sgemm sgemm = load_sgemm();
  const auto m = narrow<blasint>(product.dims.m);
  const auto n = narrow<blasint>(product.dims.n);
  const auto k = narrow<blasint>(product.dims.k);
  sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, product.a.data(), k, product.b.data(), n, 0,
        product.c.data(), n);
}

}  // namespace gpuc::matmul
