#pragma once

#include "run/inputs.hpp"
#include "run/interface.hpp"

namespace gpuc::kernel {

/// The command line matched with the buffers and constants that a chain declares. Making one throws if they do not
/// match, and touches no device. What it was made from must outlive it.
///
/// A block is the memory behind a buffer, or behind one pass's push constants. Passes share a block if the command
/// line has a name that each of them declares.
class BufferBindings {
 public:
  /// One member of a block, with what it starts as and where it goes.
  struct Bound {
    KernelFile file;
    std::size_t block = 0;
    Slot slot;
    std::optional<AnnotatedArray> values = {};  ///< Nothing if it starts as zeros.
    Shape shape = {};
  };

  /// A member, as one pass declares it.
  struct Place {
    std::size_t block;
    Slot slot;
  };

  BufferBindings(const RunOptions& options, std::span<const Pass> passes, const OpenArrays& arrays,
                 const DeviceLimits& limits);

  /// Null if the command line binds no buffer by that name.
  const Bound* find(const std::string& name) const;
  std::optional<Place> place_in(std::size_t pass, const std::string& name) const;
  /// In the first pass that has it in a buffer. Throws if none does.
  Place place_of(const std::string& name) const;

  /// The blocks of a pass's buffers, in their order.
  std::span<const std::size_t> blocks_of(std::size_t pass) const;
  Bytes push_constants(std::size_t pass) const { return assemble(blocks_by_pass_[pass].back()); }
  bool is_written(std::size_t block) const;
  std::size_t size_of_block(std::size_t block) const;

  /// A tensor for each block that is a buffer, by the block's number.
  std::map<std::size_t, Tensor> upload(const Context& gpu) const;

  static AnnotatedArray fetch(const Bound& bound, const Tensor& block);

 private:
  /// A buffer of one pass. Null for its push constants.
  struct Declaration {
    std::size_t pass;
    const BufferBinding* buffer;
  };

  std::vector<Place> places_of(const std::string& name) const;
  std::vector<Declaration> declarations_of(std::size_t block) const;
  std::vector<const Bound*> within(std::size_t block) const;
  bool is_swapped(std::size_t block) const;
  void share(const std::string& name);
  void bind_file(const KernelFile& file, const OpenArrays& arrays);
  Shape shape_for(const Bound& bound, const OpenArrays& arrays) const;
  void bind_settings(std::size_t pass);
  void bind_counter(const std::string& name);
  void bind_if_unbound(const std::string& name, std::size_t numbers);
  void add(Bound bound);
  void require_bound(std::size_t block, const Declaration& declaration, const DeviceLimits& limits) const;
  Bytes assemble(std::size_t block) const;
  Tensor upload(const Context& gpu, std::size_t block) const;

  const RunOptions& options_;
  std::span<const Pass> passes_;
  std::vector<std::vector<std::size_t>> blocks_by_pass_;  ///< Those of its buffers, and then of its push constants.
  std::vector<Bound> bound_;
};

}  // namespace gpuc::kernel
