#pragma once

// Matrices for tests, with a product that shares no code with gpuc's.

#include <functional>
#include <random>

#include "array/array.hpp"
#include "matmul/runner.hpp"

namespace gpuc::test {

using Random = std::mt19937_64;

/// `value` gets each element's place in row-major order.
Array array_of(DType type, const Shape& shape, const std::function<double(std::size_t)>& value);
Array small_integers(DType type, const Shape& shape, Random& random);

/// Normal for floats; for integers, as wide as a sum of a few thousand products allows.
Array any_values(DType type, const Shape& shape, Random& random);

std::vector<double> values_of(const Array& array);

/// A batch of products, and their results.
struct Operands {
  /// A is m x k or count x m x k, and B likewise. A single A is shared by the batch.
  Operands(Array left, Array right);

  matmul::Product product() { return {a.dtype(), a.bytes(), b.bytes(), c.bytes(), dims, shared_a}; }

  /// Through host memory, and returns the runner's name for what ran.
  std::string multiply(const Context& gpu, const matmul::KernelEntry& kernel,
                       std::optional<matmul::Tiling> tiling = {});

  /// The worst error in C as a share of that entry of |A| |B|. An infinity or NaN is either right or infinitely wrong.
  double error() const;

  Array a;
  Array b;
  matmul::Dims dims;
  bool shared_a;
  Array c;
};

/// Changes a normal random value, given its line (row of A or column of B) and its place along K.
using Change = std::function<double(double value, std::size_t line, std::size_t depth)>;

double unchanged(double value, std::size_t line, std::size_t depth);
/// Replaces one value.
Change with_one(double odd);
/// Magnitudes that run over 24 decades along K, rising if `sign` is 1 and falling if it is -1.
Change tilted(double sign);
/// Magnitudes spread over fewer than so many octaves, and perhaps mostly zeros. `random` must outlive it.
Change any_spread(Random& random, std::uint64_t most_octaves);

Operands changed_normal_values(DType type, const matmul::Dims& dims, const Change& in_a, const Change& in_b);

/// The kernels that can take `type` on that device.
std::vector<const matmul::KernelEntry*> kernels_for(const Context& gpu, DType type);

}  // namespace gpuc::test
