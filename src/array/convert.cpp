#include "array/convert.hpp"

#include <mutex>
#include <utility>

#include "array/element.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace gpuc {
namespace {

// Stops at the first element that does not fit, and returns how many it converted.
template <class From, class To>
std::size_t convert_run(ByteView from, MutableBytes to) {
  const std::span<const From> sources = view_as<From>(from);
  const std::span<To> targets = mutable_view_as<To>(to);
  std::size_t i = 0;
  while (i < sources.size() && convert_element(number_of(sources[i]), targets[i])) ++i;
  return i;
}

std::string place_of(std::size_t index, const Shape& shape) {
  if (shape.size() == 2) return fmt::format("row {}, column {}", index / shape[1] + 1, index % shape[1] + 1);
  return fmt::format("element {}", index + 1);
}

}  // namespace

Array convert(Array array, DType to) {
  if (array.dtype() == to) return array;
  return convert(array.bytes(), array.dtype(), array.shape(), to);
}

Array convert(ByteView elements, DType from, Shape shape, DType to) {
  const auto run = with_element(
      from, [to]<class From>(From) { return with_element(to, []<class To>(To) { return &convert_run<From, To>; }); });
  Array result(to, std::move(shape));
  const std::size_t count = element_count(result.shape());
  std::size_t first_bad = count;
  std::mutex mutex;
  parallel_ranges(count, 1 << 18, available_threads(), [&](std::size_t begin, std::size_t end) {
    const std::size_t stop = begin + run(elements.subspan(begin * size_of(from), (end - begin) * size_of(from)),
                                         result.bytes().subspan(begin * size_of(to)));
    const std::scoped_lock lock(mutex);
    if (stop < end) first_bad = std::min(first_bad, stop);
  });
  if (first_bad == count) return result;
  const std::string value = with_element(
      from, [&]<class From>(From) { return fmt::format("{}", number_of(view_as<From>(elements)[first_bad])); });
  fail("{} holds {}, which does not fit {}", place_of(first_bad, result.shape()), value, name_of(to));
}

double share_too_small(const Array& array, DType to) {
  const auto least_normal = [](DType type) {
    return type == DType::F16 ? 0x1p-14 : type == DType::F64 ? 0x1p-1022 : 0x1p-126;
  };
  if (!is_float(to) || !is_float(array.dtype()) || least_normal(to) <= least_normal(array.dtype())) return 0;
  return with_element(array.dtype(), [&, least = least_normal(to)]<class Element>(Element) {
    std::size_t nonzero = 0;
    std::size_t normal = 0;
    for (const Element element : view_as<Element>(array.bytes())) {
      const double magnitude = std::abs(static_cast<double>(number_of(element)));
      nonzero += magnitude > 0 ? 1 : 0;
      normal += magnitude >= least ? 1 : 0;
    }
    return nonzero == 0 ? 0 : static_cast<double>(nonzero - normal) / static_cast<double>(nonzero);
  });
}

Array to_f32(Array array) {
  if (array.dtype() != DType::F64) return convert(std::move(array), DType::F32);
  Array result(DType::F32, array.shape());
  std::ranges::transform(array.values<double>(), result.values<float>().begin(),
                         [](double value) { return static_cast<float>(value); });
  return result;
}

}  // namespace gpuc
