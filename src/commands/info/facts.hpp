#pragma once

#include "io/array_file.hpp"
#include "io/codecs/reader.hpp"
#include "io/item.hpp"
#include "runtime/job.hpp"
#include "runtime/json.hpp"

// What a file's header says, under the keys of gpuc-info(1).

namespace gpuc::info {

/// Whether it is a table, a .npy file, a raster or a named buffer, whose values are not colours. If it cannot be read,
/// it is taken for a picture.
bool holds_array(const Item& item, const Job& job);

struct DescribedArray {
  AnnotatedArray array;
  Json facts;
  std::size_t channels;  ///< 1 unless its last axis is one of bands or colours.
};
DescribedArray describe_array(const Item& item, const text::TableOptions& table, const Job& job);

/// Nothing unless it is a container as a whole. With `check`, every array is read.
std::optional<Json> describe_container(const Item& item, bool check, const Job& job);

Json facts_of(const Image& header);

}  // namespace gpuc::info
