#include "runtime/array_stack.hpp"

#include <list>

#include "array/convert.hpp"
#include "array/gaps.hpp"
#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/temporary.hpp"
#include "io/selection.hpp"

namespace gpuc {
namespace {

// The arrays that were read whole, one after another in a temporary file.
class Spool {
 public:
  explicit Spool(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Array add(const Array& array) {
    const Array elements = array.to_host();
    const std::scoped_lock lock(mutex_);
    if (!file_) {
      descriptor_ = temporary_file(folder_);
      file_ =
          std::make_shared<const RandomAccess>(Descriptor::duplicate(descriptor_.get(), name), 0, SIZE_MAX / 2, name);
    }
    write_all(descriptor_.get(), elements.bytes(), name);
    const std::size_t start = std::exchange(size_, size_ + elements.size_bytes());
    return Array::in_file(array.dtype(), array.shape(), file_, start);
  }

 private:
  static constexpr auto name = "a temporary file";

  std::filesystem::path folder_;
  std::mutex mutex_;
  Descriptor descriptor_;
  std::shared_ptr<const RandomAccess> file_;
  std::size_t size_ = 0;
};

using Layer = std::shared_ptr<const AnnotatedArray>;

// With the user's marker in place of its own.
AnnotatedArray layer_of(const ArrayInput& input) {
  return AnnotatedArray(input.array.values(), {.nodata = input.nodata, .mask = input.array.info().mask});
}

// The layers, of which only the latest stay open. Thread-safe.
class Layers {
 public:
  Layers(std::vector<std::string> paths, std::function<ArrayInput(const std::string&)> open)
      : paths_(std::move(paths)), open_(std::move(open)), entries_(paths_.size()) {}

  // Once for each layer, before it is read.
  void add(std::size_t index, const ArrayInput& input, Spool& spool) {
    Entry& entry = entries_[index];
    AnnotatedArray layer = layer_of(input);
    entry.dtype = layer.info().dtype;
    entry.shape = layer.info().shape;
    if (input.is_held_whole) {
      ArrayInfo info = layer.info();
      if (info.mask) info.mask = spool.add(*info.mask);
      entry.layer = std::make_shared<const AnnotatedArray>(spool.add(layer.values()), info);
    } else {
      remember(index, std::make_shared<const AnnotatedArray>(layer));
    }
  }

  Layer get(std::size_t index) {
    Entry& entry = entries_[index];
    std::unique_lock lock(mutex_);
    if (entry.layer) return entry.layer;
    lock.unlock();
    const Layer layer = std::make_shared<const AnnotatedArray>(layer_of(open_(paths_[index])));
    if (layer->info().dtype != entry.dtype || layer->info().shape != entry.shape)
      fail("{}: it changed while it was read", paths_[index]);
    remember(index, layer);
    return layer;
  }

 private:
  struct Entry {
    DType dtype = DType::U8;
    Shape shape;
    Layer layer;  // Null while it is closed.
  };

  void remember(std::size_t index, Layer layer) {
    constexpr std::size_t most_open = 128;
    Layer closed;  // It is destroyed outside the lock.
    const std::scoped_lock lock(mutex_);
    if (entries_[index].layer) return;
    entries_[index].layer = std::move(layer);
    open_order_.push_back(index);
    if (open_order_.size() <= most_open) return;
    closed = std::exchange(entries_[open_order_.front()].layer, nullptr);
    open_order_.pop_front();
  }

  std::vector<std::string> paths_;
  std::function<ArrayInput(const std::string&)> open_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::list<std::size_t> open_order_;
};

// Reads a stack whose layers have `cells` each, by calling `read(layer, first, into)` for each layer in the run.
template <class Read>
Array::Reader by_layers(const std::shared_ptr<Layers>& layers, std::size_t cells, std::size_t width, Read read) {
  return [=](std::size_t first, MutableBytes into) {
    while (!into.empty()) {
      const std::size_t count = std::min(cells - first % cells, into.size() / width);
      read(*layers->get(first / cells), first % cells, into.first(count * width));
      first += count;
      into = into.subspan(count * width);
    }
  };
}

Array stored_run(const AnnotatedArray& layer, std::size_t first, std::size_t count) {
  Array elements(layer.info().dtype, {count});
  layer.values().read(first, elements.bytes());
  return elements;
}

void read_converted(const AnnotatedArray& layer, std::size_t first, MutableBytes into, DType dtype) {
  if (layer.info().dtype == dtype) return layer.values().read(first, into);
  convert(stored_run(layer, first, into.size() / size_of(dtype)), dtype).read(0, into);
}

void read_validity(const AnnotatedArray& layer, std::size_t first, MutableBytes into) {
  std::ranges::copy(find_gaps(layer.info(), first, stored_run(layer, first, into.size()).bytes()), into.begin());
}

bool is_same_marker(std::optional<double> a, std::optional<double> b) {
  return a == b || (std::isnan(a.value_or(0)) && std::isnan(b.value_or(0)));
}

}  // namespace

ArrayInput open_stack(const std::string& name, const std::vector<std::string>& paths,
                      const std::function<ArrayInput(const std::string& path)>& open, const Job& job) {
  const auto layers = std::make_shared<Layers>(paths, open);
  Spool spool(job.call.temporary_folder());
  ArrayInput stack{.path = name};
  ArrayInfo info;
  bool needs_mask = false;
  parallel_in_order(paths.size(), available_threads(), [&](std::size_t index) {
    throw_if_cancelled(job.call.stop);
    const ArrayInput input = open(paths[index]);
    layers->add(index, input, spool);
    return [&, index, input] {
      const ArrayInfo& own = input.array.info();
      if (index == 0) {
        info = {own.dtype, own.shape, input.nodata, own.geo};
        stack.block = input.block;
      }
      if (own.shape != info.shape) {
        fail("{} is {} and {} is {}, but the files of a stack need one shape", paths[0], format_shape(info.shape),
             paths[index], format_shape(own.shape));
      }
      needs_mask |= own.mask || !is_same_marker(input.nodata, info.nodata) || (input.nodata && own.dtype != info.dtype);
      info.dtype = promote(info.dtype, own.dtype);
      stack.sources.push_back(job.call.resolve(split_input(paths[index], job.call).file));
      stack.sources.insert(stack.sources.end(), input.sources.begin(), input.sources.end());
    };
  });

  const std::size_t cells = element_count(info.shape);
  info.shape.insert(info.shape.begin(), paths.size());
  if (needs_mask) {
    info.nodata.reset();
    info.mask = Array::deferred(DType::U8, info.shape, by_layers(layers, cells, 1, read_validity));
  }
  const auto read = [dtype = info.dtype](const AnnotatedArray& layer, std::size_t first, MutableBytes into) {
    read_converted(layer, first, into, dtype);
  };
  stack.array = AnnotatedArray::deferred(info, by_layers(layers, cells, size_of(info.dtype), read));
  stack.nodata = info.nodata;
  return stack;
}

}  // namespace gpuc
