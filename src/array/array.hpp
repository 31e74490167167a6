#pragma once

#include <functional>
#include <memory>
#include <span>
#include <variant>

#include "base/dtype.hpp"
#include "base/host_memory.hpp"
#include "gpu/context.hpp"

namespace gpuc {

class RandomAccess;

/// Elements of one type, in row-major order and the host's byte order, and the place where they are.
///
/// Copies share the elements, which last as long as any copy. Nothing moves unless to_host() or to_device() is called.
/// Any thread may read an array. Only its maker writes it, before sharing it.
class Array {
 public:
  enum class Place {
    Host,
    Staging,  ///< Host memory that the device copies to and from directly.
    Device,
    Deferred,  ///< A part is read or computed when it is wanted, as from a file.
  };

  /// Gives consecutive elements, from the one numbered `first`. Any thread may call it.
  using Reader = std::function<void(std::size_t first, MutableBytes into)>;

  /// It has no elements.
  Array() = default;
  /// On the host. The contents are undefined until written.
  Array(DType dtype, Shape shape);
  Array(DType dtype, Shape shape, HostBuffer data);
  Array(DType dtype, Shape shape, Staging data);
  explicit Array(Tensor data);
  static Array deferred(DType dtype, Shape shape, Reader read);

  /// A deferred array whose elements lie in `file`, from the byte at `offset`.
  static Array in_file(DType dtype, Shape shape, std::shared_ptr<const RandomAccess> file, std::size_t offset = 0);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  std::size_t size_bytes() const { return element_count(shape_) * size_of(dtype_); }

  Place place() const { return static_cast<Place>(storage_.index()); }
  bool is_on_host() const { return place() == Place::Host || place() == Place::Staging; }

  /// These throw unless it is on the host. A row is one step along the first axis.
  MutableBytes bytes() const {
    if (!is_on_host()) refuse_access();
    return bytes_;
  }
  MutableBytes row(std::size_t index) const {
    const std::size_t size = bytes().size() / shape_[0];
    return bytes_.subspan(index * size, size);
  }
  template <class T>
  std::span<T> values() const {
    require_dtype(dtype_of<T>());
    return mutable_view_as<T>(bytes());
  }

  /// Null unless it is in that place.
  const Staging* staging() const { return std::get_if<Staging>(&storage_); }
  const Tensor* tensor() const { return std::get_if<Tensor>(&storage_); }
  const Tensor* tensor_on(const Context& gpu) const { return tensor() && gpu.owns(*tensor()) ? tensor() : nullptr; }

  /// Copies consecutive elements, from the one numbered `first`, wherever they are. They must lie within the array.
  void read(std::size_t first, MutableBytes into) const;

  /// The same elements in that place. If they are there already, nothing is copied.
  Array to_host() const;
  Tensor to_device(const Context& gpu) const;

  /// The same elements under another shape of the same size.
  void reshape(Shape shape);

 private:
  void require_dtype(DType wanted) const;
  void require_size() const;
  [[noreturn]] static void refuse_access();

  DType dtype_ = DType::U8;
  Shape shape_ = {0};
  /// In the order of Place.
  std::variant<std::shared_ptr<HostBuffer>, Staging, Tensor, std::shared_ptr<const Reader>> storage_;
  MutableBytes bytes_;
};

}  // namespace gpuc
