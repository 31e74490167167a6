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
  a_outer_ = batch_axes(a, rank);
  b_outer_ = batch_axes(b, rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::size_t from_a = a_outer_[axis];
    const std::size_t from_b = b_outer_[axis];
    if (from_a != from_b && from_a != 1 && from_b != 1)
      fail("{}: the batch sizes, {} and {}, differ", both, from_a, from_b);
    outer_.push_back(from_a == 1 ? from_b : from_a);
  }
  result_ = outer_;
  if (a.size() > 1) result_.push_back(dims_.m);
  if (b.size() > 1) result_.push_back(dims_.n);

  if (element_count(result_) == 0) {
    outer_ = {0};
  } else {
    absorb_axes();
  }
}

// Takes as many of the last batch axes as follow one pattern into `dims_`.
void Broadcast::absorb_axes() {
  const auto absorb = [&](std::size_t& into, bool a_varies, bool b_varies) {
    for (; !outer_.empty(); outer_.pop_back(), a_outer_.pop_back(), b_outer_.pop_back()) {
      const std::size_t length = outer_.back();
      if (a_outer_.back() != (a_varies ? length : 1) || b_outer_.back() != (b_varies ? length : 1)) return;
      into *= length;
    }
  };
  absorb(dims_.m, true, false);  // Many matrices times one are a single taller product.
  absorb(dims_.count, true, true);
  if (dims_.count > 1) return;
  absorb(dims_.count, false, true);
  shared_a_ = dims_.count > 1;
}

Product Broadcast::part(std::size_t index, const Array& a, const Array& b, Array& c) const {
  const auto [m, n, k, count] = dims_;
  const std::size_t a_size = (shared_a_ ? 1 : count) * m * k * size_of(a.dtype());
  const std::size_t b_size = count * k * n * size_of(b.dtype());
  const std::size_t c_size = count * m * n * size_of(c.dtype());
  return {a.dtype(),
          a.bytes().subspan(broadcast_index(index, outer_, a_outer_) * a_size, a_size),
          b.bytes().subspan(broadcast_index(index, outer_, b_outer_) * b_size, b_size),
          c.bytes().subspan(index * c_size, c_size),
          dims_,
          shared_a_};
}

}  // namespace gpuc::matmul
