#include "array/array.hpp"

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/input.hpp"
#include "base/parallel.hpp"

namespace gpuc {

Array::Array(DType dtype, Shape shape) : dtype_(dtype), shape_(std::move(shape)) {
  const std::size_t size = checked_product(element_count(shape_), size_of(dtype));
  bytes_ = storage_.emplace<0>(std::make_shared<HostBuffer>(size))->bytes();
}

Array::Array(DType dtype, Shape shape, HostBuffer data) : dtype_(dtype), shape_(std::move(shape)) {
  bytes_ = storage_.emplace<0>(std::make_shared<HostBuffer>(std::move(data)))->bytes();
  require_size();
}

Array::Array(DType dtype, Shape shape, Staging data)
    : dtype_(dtype), shape_(std::move(shape)), storage_(std::move(data)), bytes_(std::get<Staging>(storage_).bytes()) {
  require_size();
}

Array::Array(Tensor data) : dtype_(data.dtype()), shape_(data.shape()), storage_(std::move(data)) {}

Array Array::deferred(DType dtype, Shape shape, Reader read) {
  Array array;
  array.dtype_ = dtype;
  array.shape_ = std::move(shape);
  array.storage_ = std::make_shared<const Reader>(std::move(read));
  return array;
}

Array Array::in_file(DType dtype, Shape shape, std::shared_ptr<const RandomAccess> file, std::size_t offset) {
  auto read = [file = std::move(file), offset, width = size_of(dtype)](std::size_t first, MutableBytes into) {
    file->read(offset + first * width, into);
  };
  return deferred(dtype, std::move(shape), std::move(read));
}

void Array::read(std::size_t first, MutableBytes into) const {
  const std::size_t width = size_of(dtype_);
  if (is_on_host()) {
    std::ranges::copy(bytes_.subspan(first * width, into.size()), into.begin());
  } else if (const Tensor* on_device = tensor()) {
    on_device->slice(first, into.size() / width).read(into);
  } else {
    (*std::get<std::shared_ptr<const Reader>>(storage_))(first, into);
  }
}

Array Array::to_host() const {
  if (is_on_host()) return *this;
  Array copy(dtype_, shape_);
  const std::size_t width = size_of(dtype_);
  parallel_ranges(element_count(shape_), mebibyte, available_threads(), [&](std::size_t begin, std::size_t end) {
    read(begin, copy.bytes().subspan(begin * width, (end - begin) * width));
  });
  return copy;
}

Tensor Array::to_device(const Context& gpu) const {
  if (const Tensor* own = tensor_on(gpu)) return *own;
  Tensor copy = gpu.tensor(dtype_, shape_);
  copy.write_with([&](std::size_t offset, MutableBytes piece) { read(offset / size_of(dtype_), piece); });
  return copy;
}

void Array::reshape(Shape shape) {
  if (element_count(shape) != element_count(shape_))
    fail("cannot reshape {} to {}", format_shape(shape_), format_shape(shape));
  shape_ = std::move(shape);
  if (const Tensor* on_device = tensor()) storage_ = on_device->as(dtype_, shape_);
}

void Array::require_dtype(DType wanted) const {
  if (wanted != dtype_) fail("an array of {} cannot be read as {}", name_of(dtype_), name_of(wanted));
}

void Array::require_size() const {
  if (bytes_.size() != checked_product(element_count(shape_), size_of(dtype_)))
    fail("{} bytes are not {} of {}", bytes_.size(), format_shape(shape_), name_of(dtype_));
}

void Array::refuse_access() { fail("the array is not on the host"); }

}  // namespace gpuc
