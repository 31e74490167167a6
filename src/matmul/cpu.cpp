#include "matmul/cpu.hpp"

#include <algorithm>
#include <cstdlib>

#include <cblas.h>

#include "array/convert.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/late_function.hpp"
#include "base/parallel.hpp"

namespace gpuc::matmul {
namespace {

// OpenBLAS starts a spinning thread for each core as it loads. Linked in the usual way, it would tax every command.
template <class Function>
Function* blas(const char* name) {
  try {
    return late_function<Function>("libopenblas.so.0", name);
  } catch (const Error& error) {
    fail("cannot multiply on the CPU: {}; install libopenblas0", error.what());
  }
}

template <class Float, class Gemm>
void multiply_floats(const Product& product, const char* name) {
  static Gemm* const gemm = blas<Gemm>(name);
  const auto m = narrow<blasint>(product.dims.m);
  const auto n = narrow<blasint>(product.dims.n);
  const auto k = narrow<blasint>(product.dims.k);
  gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, view_as<Float>(product.a).data(), k,
       view_as<Float>(product.b).data(), n, 0, mutable_view_as<Float>(product.c).data(), n);
}

// Unsigned arithmetic wraps, and gives the right bits for signed numbers too.
template <class Word>
void multiply_by_loops(const Product& product) {
  constexpr std::size_t rows = 32;
  constexpr std::size_t columns = 256;
  const std::size_t n = product.dims.n;
  const std::size_t k = product.dims.k;
  const std::span<const Word> a = view_as<Word>(product.a);
  const std::span<const Word> b = view_as<Word>(product.b);
  const std::span<Word> c = mutable_view_as<Word>(product.c);
  const std::size_t across = ceil_div(n, columns);
  const std::size_t threads = product.dims.flops() < 1e6 ? 1 : available_threads();
  parallel_for(ceil_div(product.dims.m, rows) * across, threads, [&](std::size_t tile) {
    const std::size_t top = tile / across * rows;
    const std::size_t bottom = std::min(product.dims.m, top + rows);
    const std::size_t left = tile % across * columns;
    const std::size_t width = std::min(columns, n - left);
    for (std::size_t row = top; row < bottom; ++row) std::ranges::fill(c.subspan(row * n + left, width), 0);
    for (std::size_t d = 0; d < k; ++d) {
      for (std::size_t row = top; row < bottom; ++row) {
        const Word factor = a[row * k + d];
        for (std::size_t j = left; j < left + width; ++j) c[row * n + j] += factor * b[d * n + j];
      }
    }
  });
}

// OpenBLAS maps a buffer for each core, and tries for ever if it cannot.
bool has_room_for_blas() {
  constexpr std::size_t for_each_thread = 256 * mebibyte;
  static const bool has_room = has_address_space((available_threads() + 1) * for_each_thread);
  return has_room;
}

void multiply_wide(const Product& product, const Watcher& watcher) {
  const bool is_tiny = product.dims.flops() < 1e7 && product.dims.k <= 256;  // Done before OpenBLAS had loaded.
  constexpr std::size_t least_band = 1024;
  const double band_flops = is_float(product.type) ? 0x1p38 : 0x1p33;
  const double row_flops = product.at(0).rows(0, 1).dims.flops();
  const std::size_t band = std::max(least_band, static_cast<std::size_t>(band_flops / row_flops));
  for (std::size_t index = 0; index < product.dims.count; ++index) {
    for (std::size_t row = 0; row < product.dims.m; row += band) {
      const Product part = product.at(index).rows(row, std::min(band, product.dims.m - row));
      if (is_float(part.type) && (is_tiny || !has_room_for_blas())) {
        const auto by_loops = part.type == DType::F32 ? multiply_by_loops<float> : multiply_by_loops<double>;
        by_loops(part);
      } else if (part.type == DType::F32) {
        multiply_floats<float, decltype(cblas_sgemm)>(part, "cblas_sgemm");
      } else if (part.type == DType::F64) {
        multiply_floats<double, decltype(cblas_dgemm)>(part, "cblas_dgemm");
      } else if (size_of(part.type) == 4) {
        multiply_by_loops<std::uint32_t>(part);
      } else {
        multiply_by_loops<std::uint64_t>(part);
      }
      watcher.finished(part.dims.flops());
    }
  }
}

}  // namespace

void steer_blas() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return;
  setenv("OPENBLAS_CORETYPE", __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell", 0);
#endif
}

void multiply_on_cpu(const Product& product, const Watcher& watcher) {
  if (product.dims.flops() == 0) {
    std::ranges::fill(product.c, 0);
    return;
  }
  const DType wide = sum_type(product.type);
  if (wide == product.type) return multiply_wide(product, watcher);
  const Array a = convert(product.a, product.type, {product.a.size() / size_of(product.type)}, wide);
  const Array b = convert(product.b, product.type, {product.b.size() / size_of(product.type)}, wide);
  multiply_wide({wide, a.bytes(), b.bytes(), product.c, product.dims, product.shared_a}, watcher);
}

}  // namespace gpuc::matmul
