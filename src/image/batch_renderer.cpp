#include "image/batch_renderer.hpp"

#include <algorithm>
#include <map>

#include "gpu/arena.hpp"
#include "gpu/batch_table.hpp"
#include "image/pass_kernel.hpp"

namespace gpuc::image {
namespace {

using Pair = std::array<std::uint32_t, 2>;

// The same as Pass in shaders/imgproc/step.glsl.
struct PassRow {
  Pair picture_size;
  Pair tile_origin, tile_size;
  Pair input_origin, second_origin;
  std::uint32_t input_width, second_width;
  std::array<std::int32_t, 3> strides;
  std::uint32_t input_at, second_at, output_at;
  std::uint32_t steps_at;
  std::uint32_t weights_at, taps_at, gather_at;
  Pair input_size;
  std::uint32_t groups_across;
};

Pair pair_of(const Size& size) { return {narrow<std::uint32_t>(size[X]), narrow<std::uint32_t>(size[Y])}; }

// One pass over one tile. Several tiles may need it.
struct Node {
  const Tile* tile;
  std::size_t index;  // Of the pass, in the tile's program.
  Rect rect;
  Digest kernel;
  std::optional<std::size_t> input;  // A node, or else the tile's source.
  std::optional<std::size_t> second_input;
  std::optional<Tensor> output = {};

  const Program& program() const { return *tile->program; }
  const Pass& pass() const { return program().passes[index]; }
  bool is_result() const { return index + 1 == program().passes.size(); }
  View::Strides strides() const {
    return index == 0 ? program().view.strides(rect, tile->source_rect) : View::Strides{};
  }
  std::size_t bytes() const {
    return round_up(rect.area(), 4) * (is_result() ? program().output.pixel_bytes() : sizeof(Rgba<float>));
  }
};

// Of two nodes with one source.
bool give_same_pixels(const Node& a, const Node& b) {
  const auto are_alike = [](const auto& one, const auto& other) {
    const auto bits = [](const auto& part) { return bytes_of(std::span(part->shader().parameters)); };
    return one == other || (std::ranges::equal(bits(one), bits(other)) && one->shader().data == other->shader().data);
  };
  return a.kernel == b.kernel && a.input == b.input && a.second_input == b.second_input && a.rect == b.rect &&
         a.strides() == b.strides() && a.pass().size == b.pass().size && a.pass().filter == b.pass().filter &&
         are_alike(a.pass().gather, b.pass().gather) && std::ranges::equal(a.pass().steps, b.pass().steps, are_alike);
}

bool have_same_source(const Tile& a, const Tile& b) {
  return a.source.shares_allocation_with(b.source) && a.source.offset() == b.source.offset();
}

// The passes of all the tiles, with common subexpressions merged.
class Graph {
 public:
  explicit Graph(std::span<const Tile> tiles) {
    std::size_t first_of_source = 0;
    for (std::size_t i = 0; i < tiles.size(); ++i) {
      if (i == 0 || !have_same_source(tiles[i - 1], tiles[i])) first_of_source = nodes_.size();
      results_.push_back(add_nodes(tiles[i], first_of_source));
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) dispatch_for(nodes_[i]).nodes.push_back(i);
    std::ranges::sort(dispatches_, {}, [&](const Dispatch& dispatch) {
      return std::pair(nodes_[dispatch.nodes[0]].index, dispatch.nodes[0]);
    });
  }

  std::vector<Tensor> add_to(const Context& gpu, Batch& batch) && {
    allocate(gpu, false);
    allocate(gpu, true);
    for (Dispatch& dispatch : dispatches_) describe(dispatch);
    const Tensor table = table_.upload(gpu, batch);
    for (Dispatch& dispatch : dispatches_) {
      const Node& node = nodes_[dispatch.nodes[0]];
      dispatch.buffers.insert(dispatch.buffers.begin(), table);
      batch.dispatch(gpu.compile(pass_kernel(node.program(), node.index)), dispatch.buffers, dispatch.launch);
    }
    std::vector<Tensor> results;
    results.reserve(results_.size());
    for (const std::size_t i : results_) {
      const Node& node = nodes_[i];
      results.push_back(node.output->slice(0, node.rect.area() * node.program().output.pixel_bytes()));
    }
    return results;
  }

 private:
  struct Dispatch {
    std::vector<std::size_t> nodes;
    std::vector<Tensor> buffers;
    Launch launch;
  };

  // Gives the last. The nodes from `candidates` on have the tile's source.
  std::size_t add_nodes(const Tile& tile, std::size_t candidates) {
    const Program& program = *tile.program;
    std::vector<std::size_t> own;
    for (const Rect& rect : program.rects_for(tile.rect)) {
      Node node{&tile, own.size(), rect, kernel_key(program, own.size())};
      if (!own.empty()) node.input = own.back();
      if (const std::optional<std::size_t> second = node.pass().second_input) node.second_input = own[*second];
      std::size_t same = candidates;
      while (same < nodes_.size() && !give_same_pixels(nodes_[same], node)) ++same;
      if (same == nodes_.size()) nodes_.push_back(std::move(node));
      own.push_back(same);
    }
    return own.back();
  }

  Dispatch& dispatch_for(const Node& node) {
    const auto found = std::ranges::find_if(dispatches_, [&](const Dispatch& dispatch) {
      const Node& other = nodes_[dispatch.nodes[0]];
      return other.index == node.index && other.kernel == node.kernel &&
             (node.input || other.tile->source.shares_allocation_with(node.tile->source));
    });
    return found == dispatches_.end() ? dispatches_.emplace_back() : *found;
  }

  // The outputs of one dispatch lie together, so that dispatches of one depth need no barrier between them.
  void allocate(const Context& gpu, bool results) {
    std::vector<Node*> owners;
    std::vector<std::size_t> sizes;
    for (const Dispatch& dispatch : dispatches_) {
      for (const std::size_t i : dispatch.nodes) {
        if (nodes_[i].is_result() != results) continue;
        owners.push_back(&nodes_[i]);
        sizes.push_back(nodes_[i].bytes());
      }
    }
    if (owners.empty()) return;
    for (std::size_t i = 0; Tensor & tensor : suballocate(gpu, sizes)) owners[i++]->output = std::move(tensor);
  }

  const Tensor& tensor_of(const Node& reader, std::optional<std::size_t> input) const {
    return input ? *nodes_[*input].output : reader.tile->source;
  }
  const Rect& rect_of(const Node& reader, std::optional<std::size_t> input) const {
    return input ? nodes_[*input].rect : reader.tile->source_rect;
  }

  void describe(Dispatch& dispatch) {
    std::array<std::vector<Tensor>, 3> parts;
    for (const std::size_t i : dispatch.nodes) {
      const Node& node = nodes_[i];
      parts[0].push_back(tensor_of(node, node.second_input ? node.second_input : node.input));
      parts[1].push_back(tensor_of(node, node.input));
      parts[2].push_back(*node.output);
    }
    for (const std::vector<Tensor>& tensors : parts) dispatch.buffers.push_back(spanning(tensors));

    std::vector<BatchTable::Item> items;
    for (std::size_t i = 0; i < dispatch.nodes.size(); ++i) {
      const Node& node = nodes_[dispatch.nodes[i]];
      const auto offset = [&](std::size_t buffer, bool holds_floats) {
        return offset_within(dispatch.buffers[buffer], parts.at(buffer)[i],
                             holds_floats ? sizeof(Rgba<float>) : sizeof(std::uint32_t));
      };
      PassRow row = row_for(node);
      row.second_at = offset(0, true);
      row.input_at = offset(1, node.input.has_value());
      row.output_at = offset(2, !node.is_result());
      const Size groups = workgroups_for(node.program(), node.index, node.rect.size);
      row.groups_across = narrow<std::uint32_t>(groups[X]);
      items.push_back({table_.add_row(row), groups[X] * groups[Y]});
    }
    dispatch.launch = table_.launch_for(items);
  }

  // It adds the node's parameters and filter to the table.
  PassRow row_for(const Node& node) {
    const Pass& pass = node.pass();
    const Rect& input = rect_of(node, node.input);
    const Rect& second = rect_of(node, node.second_input);
    const View::Strides strides = node.strides();
    std::vector<std::uint32_t> steps;
    steps.reserve(pass.steps.size());
    for (const StepPointer& step : pass.steps) steps.push_back(add_step(step->shader()));
    PassRow row{
        .picture_size = pair_of(pass.size),
        .tile_origin = pair_of(node.rect.origin),
        .tile_size = pair_of(node.rect.size),
        .input_origin = pair_of(input.origin),
        .second_origin = pair_of(second.origin),
        .input_width = narrow<std::uint32_t>(input.size[X]),
        .second_width = narrow<std::uint32_t>(second.size[X]),
        .strides = {narrow<std::int32_t>(strides.first), narrow<std::int32_t>(strides.across),
                    narrow<std::int32_t>(strides.down)},
        .steps_at = table_.add_words(steps),
    };
    if (!pass.reads_source()) row.input_size = pair_of(node.program().passes[node.index - 1].size);
    if (pass.gather) row.gather_at = add_step(pass.gather->shader());
    if (!pass.filter) return row;
    row.weights_at = table_.add_floats(pass.filter->weights);
    row.taps_at = table_.add_words(view_as<std::uint32_t>(bytes_of(std::span(pass.filter->taps))));
    return row;
  }

  std::uint32_t add_step(const Step::Shader& shader) {
    if (!shader.data) return add_parameters(shader.parameters);
    const auto [known, is_new] = shared_data_.try_emplace(shader.data.get());
    if (is_new) known->second = table_.add_words(*shader.data);
    table_.add_row(known->second);
    return table_.add_floats(shader.parameters);
  }

  // A LUT or a profile's curves are stored once for all the pictures that have them.
  std::uint32_t add_parameters(const std::vector<float>& values) {
    constexpr std::size_t worth_sharing = 64;
    if (values.size() < worth_sharing) return table_.add_floats(values);
    const auto known = std::ranges::find_if(
        shared_parameters_, [&](const auto& entry) { return entry.first == &values || *entry.first == values; });
    if (known != shared_parameters_.end()) return known->second;
    return shared_parameters_.emplace_back(&values, table_.add_floats(values)).second;
  }

  std::vector<Node> nodes_;
  std::vector<std::size_t> results_;  // Each tile's last node.
  std::vector<Dispatch> dispatches_;
  BatchTable table_;
  std::vector<std::pair<const std::vector<float>*, std::uint32_t>> shared_parameters_;
  std::map<const std::vector<std::uint32_t>*, std::uint32_t> shared_data_;
};

}  // namespace

std::vector<Tensor> add_tiles(const Context& gpu, Batch& batch, std::span<const Tile> tiles) {
  return tiles.empty() ? std::vector<Tensor>() : Graph(tiles).add_to(gpu, batch);
}

std::size_t table_bytes(const Program& program) {
  const auto bytes_for = [](const Step::Shader& shader) {
    return sizeof(float) * (2 + shader.parameters.size() + (shader.data ? shader.data->size() : 0));
  };
  std::size_t bytes = 2 * arena_alignment;
  for (const Pass& pass : program.passes) {
    bytes += sizeof(PassRow) + arena_alignment;
    for (const StepPointer& step : pass.steps) bytes += bytes_for(step->shader());
    if (pass.gather) bytes += bytes_for(pass.gather->shader());
    if (pass.filter) bytes += std::span(pass.filter->weights).size_bytes() + std::span(pass.filter->taps).size_bytes();
  }
  return bytes;
}

}  // namespace gpuc::image
