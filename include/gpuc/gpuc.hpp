// gpuc for C++20. It is all inline, over gpuc.h, whose contracts hold here too. Copies of an object share it.
#pragma once

#include <array>
#include <concepts>
#include <functional>
#include <memory>
#include <numeric>
#include <ranges>
#include <stdexcept>
#include <string>
#include <vector>

#include <gpuc/gpuc.h>

namespace gpuc {
inline namespace v1 {

class Error : public std::runtime_error {
 public:
  Error(gpuc_status status, const char* message) : std::runtime_error(message), status_(status) {}
  gpuc_status status() const { return status_; }

 private:
  gpuc_status status_;
};

using Shape = std::vector<size_t>;

namespace detail {

inline void check(gpuc_status status) {
  if (status != GPUC_OK) throw Error(status, gpuc_last_error());
}

template <class T>
  requires std::is_arithmetic_v<T> && (sizeof(T) <= 8)
constexpr gpuc_dtype dtype_of() {
  if (std::floating_point<T>) return sizeof(T) == 4 ? GPUC_F32 : GPUC_F64;
  constexpr bool is_signed = std::signed_integral<T>;
  if (sizeof(T) == 1) return is_signed ? GPUC_I8 : GPUC_U8;
  if (sizeof(T) == 2) return is_signed ? GPUC_I16 : GPUC_U16;
  if (sizeof(T) == 4) return is_signed ? GPUC_I32 : GPUC_U32;
  return is_signed ? GPUC_I64 : GPUC_U64;
}

}  // namespace detail

/// A dense row-major array in device memory.
class Tensor {
 public:
  /// Takes ownership of the handle.
  explicit Tensor(gpuc_tensor* tensor) : tensor_(tensor, gpuc_tensor_destroy) {}

  gpuc_tensor* get() const { return tensor_.get(); }
  gpuc_dtype dtype() const { return gpuc_tensor_dtype(get()); }
  Shape shape() const { return {gpuc_tensor_shape(get()), gpuc_tensor_shape(get()) + gpuc_tensor_rank(get())}; }

  size_t size() const {
    const Shape lengths = shape();
    return std::accumulate(lengths.begin(), lengths.end(), size_t{1}, std::multiplies());
  }

  template <class T>
  std::vector<T> download() const {
    if (detail::dtype_of<T>() != dtype()) throw Error(GPUC_MISUSED, "the tensor is of another type");
    std::vector<T> values(size());
    detail::check(gpuc_tensor_read(get(), reinterpret_cast<uint8_t*>(values.data()), values.size() * sizeof(T)));
    return values;
  }

 private:
  std::shared_ptr<gpuc_tensor> tensor_;
};

/// A compiled compute shader.
class Kernel {
 public:
  /// Takes ownership of the handle.
  explicit Kernel(gpuc_kernel* kernel) : kernel_(kernel, gpuc_kernel_destroy) {}
  gpuc_kernel* get() const { return kernel_.get(); }

 private:
  std::shared_ptr<gpuc_kernel> kernel_;
};

struct Extent {
  Extent(size_t x, size_t y = 1, size_t z = 1) : axes{x, y, z} {}
  std::array<size_t, 3> axes;
};

/// A copy of a value that is laid out like the kernel's push-constant block.
struct Push {
  Push() = default;
  template <class Block>
    requires std::is_trivially_copyable_v<Block>
  Push(const Block& block)
      : bytes(reinterpret_cast<const uint8_t*>(&block), reinterpret_cast<const uint8_t*>(&block + 1)) {}
  std::vector<uint8_t> bytes;
};

struct Launch {
  Extent threads;
  Push push = {};
};

/// An open device. A call that fails throws Error.
class Context {
 public:
  explicit Context(const char* device = nullptr) {
    gpuc_context* context = nullptr;
    detail::check(gpuc_open(device, &context));
    context_.reset(context, gpuc_close);
  }

  gpuc_context* get() const { return context_.get(); }
  std::string device_name() const { return gpuc_device_name(get()); }

  template <class T>
  Tensor tensor(const Shape& shape) const {
    gpuc_tensor* made = nullptr;
    detail::check(gpuc_tensor_create(get(), detail::dtype_of<T>(), shape.data(), shape.size(), &made));
    return Tensor(made);
  }

  template <std::ranges::contiguous_range Values>
  Tensor upload(const Values& values, const Shape& shape) const {
    using T = std::ranges::range_value_t<Values>;
    Tensor made = tensor<T>(shape);
    detail::check(gpuc_tensor_write(made.get(), reinterpret_cast<const uint8_t*>(std::ranges::data(values)),
                                    std::ranges::size(values) * sizeof(T)));
    return made;
  }

  template <std::ranges::contiguous_range Values>
  Tensor upload(const Values& values) const {
    return upload(values, {std::ranges::size(values)});
  }

  Kernel compile(const std::string& glsl) const {
    gpuc_kernel* made = nullptr;
    detail::check(gpuc_compile(get(), glsl.c_str(), &made));
    return Kernel(made);
  }

  /// Gives this context, to wait() on.
  const Context& dispatch(const Kernel& kernel, const std::vector<Tensor>& tensors, const Launch& launch) const {
    std::vector<gpuc_tensor*> handles;
    handles.reserve(tensors.size());
    for (const Tensor& tensor : tensors) handles.push_back(tensor.get());
    detail::check(gpuc_dispatch(kernel.get(), handles.data(), handles.size(), launch.threads.axes.data(),
                                launch.push.bytes.data(), launch.push.bytes.size()));
    return *this;
  }

  void wait() const { detail::check(gpuc_wait(get())); }

 private:
  std::shared_ptr<gpuc_context> context_;
};

inline Tensor matmul(const Tensor& a, const Tensor& b) {
  gpuc_tensor* product = nullptr;
  detail::check(gpuc_matmul(a.get(), b.get(), &product));
  return Tensor(product);
}

}  // namespace v1
}  // namespace gpuc
