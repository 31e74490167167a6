#include "matmul/shapes.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc::matmul {
namespace {

// The axes before the last two, padded in front with ones.
Shape batch_axes(const Shape& shape, std::size_t rank) {
  Shape axes(rank, 1);
  if (shape.size() > 2) std::copy_backward(shape.begin(), shape.end() - 2, axes.end());
  return axes;
}

std::size_t broadcast_index(std::size_t index, const Shape& batch, const Shape& own) {
  std::size_t result = 0;
  std::size_t stride = 1;
  for (std::size_t axis = batch.size(); axis-- > 0; index /= batch[axis]) {
    result += index % batch[axis] % own[axis] * stride;
    stride *= own[axis];
  }
  return result;
}

}  // namespace

Broadcast::Broadcast(const Shape& a, const Shape& b) {
  const std::string both = fmt::format("cannot multiply {} by {}", format_shape(a), format_shape(b));
  if (a.empty() || b.empty()) fail("{}: each operand needs at least one axis", both);
  dims_ = {.m = a.size() > 1 ? a[a.size() - 2] : 1, .n = b.size() > 1 ? b.back() : 1, .k = a.back()};
  const std::size_t b_rows = b.size() > 1 ? b[b.size() - 2] : b[0];
  if (dims_.k != b_rows) fail("{}: the inner sizes, {} and {}, differ", both, dims_.k, b_rows);

  const std::size_t rank = std::max({a.size(), b.size(), std::size_t{2}}) - 2;
  a_batch_ = batch_axes(a, rank);
  b_batch_ = batch_axes(b, rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::size_t from_a = a_batch_[axis];
    const std::size_t from_b = b_batch_[axis];
    if (from_a != from_b && from_a != 1 && from_b != 1)
      fail("{}: the batch sizes, {} and {}, differ", both, from_a, from_b);
    batch_.push_back(from_a == 1 ? from_b : from_a);
  }
  result_ = batch_;
  if (a.size() > 1) result_.push_back(dims_.m);
  if (b.size() > 1) result_.push_back(dims_.n);

  // Many matrices times one are a single taller product.
  if (element_count(b_batch_) == 1) {
    dims_.m = checked_product(dims_.m, count());
    batch_.clear();
  }
  if (element_count(result_) == 0) batch_ = {0};
}

Product Broadcast::part(std::size_t index, std::span<const float> a, std::span<const float> b,
                        std::span<float> c) const {
  const auto [m, n, k] = dims_;
  return {a.subspan(broadcast_index(index, batch_, a_batch_) * m * k, m * k),
          b.subspan(broadcast_index(index, batch_, b_batch_) * k * n, k * n), c.subspan(index * m * n, m * n), dims_};
}

}  // namespace gpuc::matmul
