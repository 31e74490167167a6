#include "array/gaps.hpp"

#include "array/marker.hpp"
#include "array/views.hpp"

namespace gpuc {
namespace {

template <class Real>
void read_scaled(const AnnotatedArray& source, std::size_t first, std::span<Real> values) {
  const ArrayInfo& info = source.info();
  Array stored(info.dtype, {values.size()});
  source.values().read(first, stored.bytes());
  const Bytes valid = find_gaps(info, first, stored.bytes());
  const std::vector<Scaling> scalings = info.scalings.empty() ? std::vector<Scaling>(1) : info.scalings;
  with_element(info.dtype, [&]<class Element>(Element) {
    const std::span<const Element> elements = view_as<Element>(stored.bytes());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto [scale, offset] = scalings[(first + i) % scalings.size()];
      const double value = static_cast<double>(number_of(elements[i])) * scale + offset;
      values[i] = valid[i] != 0 ? static_cast<Real>(value) : std::numeric_limits<Real>::quiet_NaN();
    }
  });
}

}  // namespace

bool has_marker_value(DType dtype, double marker) {
  return with_element(dtype, [&]<class Element>(Element) { return marker_as<Element>(marker).has_value(); });
}

Bytes find_gaps(const ArrayInfo& info, std::size_t first, ByteView elements) {
  Bytes valid(elements.size() / size_of(info.dtype), 1);
  if (info.mask) info.mask->read(first, valid);
  if (!info.nodata) return valid;
  with_element(info.dtype, [&]<class Element>(Element) {
    const std::optional<Element> marker = marker_as<Element>(*info.nodata);
    if (!marker) return;
    const std::span<const Element> values = view_as<Element>(elements);
    for (std::size_t i = 0; i < values.size(); ++i) valid[i] = is_marker(values[i], *marker) ? 0 : valid[i];
  });
  return valid;
}

bool mark_gaps(MutableBytes elements, DType dtype, ByteView valid, double marker) {
  return with_element(dtype, [&]<class Element>(Element) {
    const Element mark = marker_as<Element>(marker).value();
    const std::span<Element> values = mutable_view_as<Element>(elements);
    std::size_t collisions = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      collisions += valid[i] != 0 && passes_for_marker(values[i], mark) ? 1U : 0U;
      values[i] = valid[i] != 0 ? values[i] : mark;
    }
    return collisions == 0 || std::isnan(marker);
  });
}

void snap_to_marker(MutableBytes elements, DType dtype, double marker) {
  const auto snap = [&]<class Real>(std::span<Real> values) {
    const Real mark = marker_as<Real>(marker).value_or(0);
    for (Real& value : values) value = passes_for_marker(value, mark) ? mark : value;
  };
  if (dtype == DType::F32 && std::isnormal(marker)) snap(mutable_view_as<float>(elements));
  if (dtype == DType::F64 && std::isnormal(marker)) snap(mutable_view_as<double>(elements));
}

DType float_type_for(DType dtype) { return size_of(dtype) <= 2 || dtype == DType::F32 ? DType::F32 : DType::F64; }

AnnotatedArray as_measured_values(const AnnotatedArray& raster) {
  const ArrayInfo& stored = raster.info();
  ArrayInfo info{float_type_for(stored.dtype), stored.shape, {}, stored.geo};
  if (stored.may_have_gaps()) info.nodata = NAN;
  return AnnotatedArray::deferred(info, [raster, dtype = info.dtype](std::size_t first, MutableBytes into) {
    if (dtype == DType::F32) read_scaled(raster, first, mutable_view_as<float>(into));
    if (dtype == DType::F64) read_scaled(raster, first, mutable_view_as<double>(into));
  });
}

}  // namespace gpuc
