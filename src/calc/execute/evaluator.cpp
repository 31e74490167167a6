#include "calc/execute/evaluator.hpp"

#include <ranges>

#include "array/views.hpp"
#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "calc/execute/reshape.hpp"

namespace gpuc::calc {
namespace {

// A piece may pass through staging memory whole, so these bound the host's memory too.
constexpr std::size_t largest_piece_bytes = 512 * mebibyte;
constexpr std::size_t bytes_in_flight = 256 * mebibyte;

Plan::Storing storing_for(const Processor& processor, bool is_supplied) {
  if (is_supplied) return Plan::Storing::All;
  return processor && processor->info().may_cut_loops ? Plan::Storing::Loops : Plan::Storing::None;
}

// The cells of `wanted`, in a block that has those of `held` in row-major order.
Tile part_of(const Block& block, const Box& held, const Box& wanted) {
  Tile tile{block, 0, row_major_strides(shape_of(held))};
  for (std::size_t axis = 0; axis < held.size(); ++axis) {
    tile.offset += (wanted[axis].first - held[axis].first) / held[axis].step * tile.strides[axis];
    tile.strides[axis] *= wanted[axis].step / held[axis].step;
  }
  return tile;
}

// `source` has the cells that the view shows in a box of this shape.
Tile seen_through(const Tile& source, const View& view, const Shape& shape) {
  Tile tile{source.block, source.offset, Shape(shape.size())};
  for (std::size_t i = 0; i < view.axes.size(); ++i) {
    const View::Axis& axis = view.axes[i];
    if (!axis.follows) continue;
    if (axis.is_reversed) tile.offset += (shape[*axis.follows] - 1) * source.strides[i];
    tile.strides[*axis.follows] = axis.is_reversed ? 0 - source.strides[i] : source.strides[i];
  }
  return tile;
}

PlacedNeighbourhood place(const Neighbourhood& window, const Box& box, const Box& source) {
  PlacedNeighbourhood placed{window};
  for (std::size_t i = 0; i < 2; ++i) {
    const std::size_t axis = window.axis + i;
    const auto first = narrow<std::ptrdiff_t>(box[axis].first) - narrow<std::ptrdiff_t>(source[axis].first);
    placed.size.at(i) = box[axis].count;
    // Any further, and the window is outside the domain all the same.
    const auto reach = narrow<std::ptrdiff_t>(box[axis].count + source[axis].count + max_focal_radius);
    placed.first.at(i) = std::clamp(first + window.centre.at(i), -reach, reach);
  }
  return placed;
}

}  // namespace

Evaluator::Evaluator(const Processor& processor, const Formula& formula, const Watcher& watcher,
                     const Supplier& supplier)
    : shared_(std::make_shared<const Shared>(
          Shared{Plan(formula, storing_for(processor, supplier != nullptr)), watcher, supplier})),
      backend_(processor ? device_backend(*processor, watcher) : cpu_backend()),
      room_(backend_->limits().memory),
      // With one more, reading goes on while a thread waits for the device.
      threads_(processor ? std::min<std::size_t>(available_threads() + 1, 16) : available_threads()),
      preferred_bytes_(backend_->limits().piece_bytes) {
  for (const auto& [step, fused] : plan().kernels()) {
    const auto* input = std::get_if<InputIndex>(&plan()[step].what);
    if (!input) continue;
    const AnnotatedArray& array = formula.operands[input->index].array;
    const std::optional<Array>& mask = array.info().mask;
    const bool is_usable = backend_->holds(array.values()) && (!mask || backend_->holds(*mask));
    if (is_usable && array.values().size_bytes() > 0)
      held_.push_back({step, whole_box(array.info().shape), {array.values(), mask}});
  }
}

Evaluator::Evaluator(const Evaluator& parent, std::size_t siblings)
    : shared_(parent.shared_),
      parent_(&parent),
      backend_(parent.backend_->fork()),
      room_(parent.room_ / siblings),
      threads_(ceil_div(parent.threads_, siblings)),
      preferred_bytes_(parent.preferred_bytes_) {}

// NOLINTBEGIN(misc-no-recursion): each call is for an earlier step, or for a smaller box.
Domain Evaluator::domain(std::size_t step, const Box& box) {
  Domain cells{&plan().fused(step), shape_of(box), {}};
  // Slices that overlap, as in a[1:] - a[:-1], are read once.
  std::map<std::size_t, std::vector<Box>> wanted;
  for (const Leaf& leaf : cells.fused->leaves) wanted[leaf.step].push_back(leaf.view.source_of(box));
  for (const auto& [source, boxes] : wanted) {
    std::size_t apart = 0;
    for (const Box& one : boxes) apart += cell_count(one);
    const bool is_held = std::ranges::all_of(boxes, [&, step = source](const Box& one) { return find(step, one); });
    if (!is_held && boxes.size() > 1 && cell_count(hull(boxes)) < apart) hold_if_it_fits(source, boxes);
  }
  for (const Leaf& leaf : cells.fused->leaves)
    cells.tiles.push_back(seen_through(fetch(leaf.step, leaf.view.source_of(box)), leaf.view, cells.shape));
  return cells;
}

Block Evaluator::block(std::size_t step, const Box& box) { return store(domain(step, box)); }

Array Evaluator::run(const Epilogue& epilogue, std::size_t step, const Box& box) {
  const Domain cells = domain(step, box);
  const std::size_t bytes = epilogue.result_bytes(cells.shape);
  charge(bytes + epilogue.settings.size());
  const Block result{backend_->allocate(DType::U8, round_up(bytes, 16))};
  backend_->run(&epilogue, cells, result);
  return backend_->download(result, bytes).values;
}

void Evaluator::hold_inputs(const Splitting& splitting) {
  for (const auto& [step, boxes] : survey(splitting, splitting.box).reads) {
    if (std::holds_alternative<InputIndex>(plan()[step].what)) hold_if_it_fits(step, boxes);
  }
}

Survey Evaluator::survey(const Splitting& splitting, const Box& box) const {
  Survey needs(plan(), [this](std::size_t step, const Box& wanted) { return find(step, wanted) != nullptr; });
  splitting.survey(needs, box);
  return needs;
}

// The last step before `below` that the pieces would work out twice or more, or whose file they would read across
// its rows.
std::optional<std::size_t> Evaluator::worth_holding(const Survey& piece, const Survey& whole, double pieces,
                                                    std::size_t below) const {
  constexpr std::size_t long_run = 1024;
  for (const auto& [step, boxes] : std::views::reverse(piece.reads)) {
    if (step >= below || !whole.reads.contains(step)) continue;
    const Box part = std::ranges::max(boxes, {}, cell_count);
    const Box all = hull(whole.reads.at(step));
    if (static_cast<double>(cell_count(part)) * pieces >= 1.9 * static_cast<double>(cell_count(all))) return step;
    const auto* input = std::get_if<InputIndex>(&plan()[step].what);
    if (!input || !plan().formula().operands[input->index].grain.empty()) continue;
    const std::size_t run = run_length(part, plan()[step].shape);
    if (run < long_run && run < run_length(all, plan()[step].shape) / 4 && cell_count(part) > run) return step;
  }
  return std::nullopt;
}

Shape Evaluator::largest_piece(const Splitting& splitting) const {
  const std::size_t preferred = splitting.is_serial ? std::max(preferred_bytes_, bytes_in_flight) : preferred_bytes_;
  const std::size_t most = std::min(room_ / 2, std::max(largest_piece_bytes, preferred_bytes_));
  return choose_piece(splitting, {preferred, most, backend_->limits()},
                      [&](const Box& box) { return survey(splitting, box); });
}

Shape Evaluator::choose_pieces(const Splitting& splitting) {
  const auto survey_of = [&](const Box& box) { return survey(splitting, box); };
  for (std::size_t below = SIZE_MAX;;) {
    Shape piece = largest_piece(splitting);
    if (piece == shape_of(splitting.box)) return piece;
    const Survey whole = survey_of(splitting.box);
    const double pieces = static_cast<double>(cell_count(splitting.box)) / static_cast<double>(element_count(piece));
    const std::optional<std::size_t> step =
        worth_holding(survey_of(Pieces(splitting.box, piece)[0]), whole, pieces, below);
    if (!step) return piece;
    below = *step;
    // If it must be done again for each piece, the fewer the better.
    if (!hold_if_it_fits(*step, whole.reads.at(*step)))
      preferred_bytes_ = std::max(preferred_bytes_, largest_piece_bytes);
  }
}

// Each thread reads its piece straight into staging memory, so reading, the bus and the device overlap.
void Evaluator::for_each_piece(const Splitting& splitting, const Shape& piece, const Work& work) {
  const Pieces pieces(splitting.box, piece);
  const std::size_t bytes = std::max<std::size_t>(survey(splitting, pieces[0]).all_bytes, 1);
  const std::size_t most = splitting.is_serial ? 1 : std::min(threads_, pieces.size());
  const std::size_t at_once = std::clamp<std::size_t>(std::min(room_ / 2, bytes_in_flight) / bytes, 1, most);
  backend_->finish();
  parallel_in_order(pieces.size(), at_once, [&](std::size_t number) {
    throw_if_cancelled(shared_->watcher.stop);
    Evaluator own(*this, at_once);
    std::function<void()> second_step = work(own, pieces[number]);
    own.backend_->finish();
    return second_step;
  });
}

const Evaluator::Held* Evaluator::find(std::size_t step, const Box& box) const {
  for (const Held& held : held_) {
    if (held.step == step && contains(held.box, box)) return &held;
  }
  return parent_ ? parent_->find(step, box) : nullptr;
}

Tile Evaluator::fetch(std::size_t step, const Box& wanted) {
  if (const Held* held = find(step, wanted)) return part_of(held->block, held->box, wanted);
  const Box box = plan().enclosing(step, wanted);
  const bool is_input = std::holds_alternative<InputIndex>(plan()[step].what);
  std::optional<Block> block = !is_input && shared_->supplier ? shared_->supplier(plan(), step, box) : std::nullopt;
  if (!block) block = is_input ? read(step, box) : compute(step, box);
  held_.push_back({step, box, *block});
  return part_of(*block, box, wanted);
}

bool Evaluator::hold_if_it_fits(std::size_t step, const std::vector<Box>& boxes) {
  const Box box = plan().enclosing(step, hull(boxes));
  const bool fits =
      block_bytes(plan().stored_form(step), cell_count(box)) <= std::min(room_ / 2, backend_->limits().block_bytes);
  if (fits) fetch(step, box);
  return fits;
}

void Evaluator::charge(std::size_t bytes) {
  if (bytes > room_) fail("even a small piece of this needs more device memory; raise --max-memory");
  room_ -= bytes;
}

Block Evaluator::allocate(const Step& step, std::size_t cells) {
  charge(block_bytes(result_form(step), cells));
  Block block{backend_->allocate(stored_dtype(step.type), cells)};
  if (step.stores_states()) block.flags = backend_->allocate(DType::U8, cells);
  return block;
}

Block Evaluator::store(const Domain& domain) {
  const Fused& fused = *domain.fused;
  if (fused.steps.size() == 1 && fused.leaves.size() == 1) {
    const Leaf& leaf = fused.leaves[0];
    const Tile& tile = domain.tiles[0];
    const Leaf wanted = result_form(fused.result());
    const bool has_stored_form = leaf.dtype == wanted.dtype && leaf.flags == wanted.flags;
    if (has_stored_form && tile.offset == 0 && tile.is_dense(domain.shape)) return tile.block;
  }
  Block result = allocate(fused.result(), element_count(domain.shape));
  backend_->run(Store(), domain, result);
  return result;
}

void Evaluator::paste(const Block& part, const Box& part_box, const Block& whole, const Box& whole_box) {
  for_each_run(part_box, whole_box, [&](std::size_t from, std::size_t to, std::size_t count) {
    backend_->copy(part.values, from, whole.values, to, count);
    if (part.flags) backend_->copy(*part.flags, from, whole.flags.value(), to, count);
  });
}

Block Evaluator::read(std::size_t step, const Box& box) {
  const ProfiledStage stage(shared_->watcher.profiler, "read");
  const AnnotatedArray& array = plan().formula().operands[std::get<InputIndex>(plan()[step].what).index].array;
  charge(block_bytes(plan().stored_form(step), cell_count(box)));
  Block block{backend_->load(cells_within(array.values(), box), threads_)};
  if (array.info().mask) block.flags = backend_->load(cells_within(*array.info().mask, box), threads_);
  return block;
}

Block Evaluator::compute(std::size_t step, const Box& box) {
  const Step& own = plan()[step];
  Splitting splitting{.box = box, .grain = own.grain};
  splitting.survey = [&](Survey& needs, const Box& piece) {
    needs.add_buffer(block_bytes(plan().stored_form(step), cell_count(piece)));
    needs.add_sources(step, piece);
  };
  if (own.as<Softmax>()) {
    splitting.least.assign(box.size(), 1);
    splitting.least.back() = box.back().count;
  }
  const bool is_one_piece = choose_pieces(splitting) == shape_of(box);
  if (is_one_piece && !own.splits_itself) return compute_piece(step, box);

  std::optional<Block> result;
  if (!is_one_piece) result = allocate(own, cell_count(box));
  for_each_piece(splitting, is_one_piece ? shape_of(box) : choose_pieces(splitting),
                 [&](Evaluator& part, const Box& piece) {
                   // A later piece may need more than the first did, so each is looked at again.
                   const Block cells = piece == box ? part.compute_piece(step, piece) : part.compute(step, piece);
                   if (is_one_piece) {
                     result = cells;
                   } else {
                     part.paste(cells, piece, *result, box);
                   }
                   return [] {};
                 });
  if (is_one_piece) charge(block_bytes(result_form(own), cell_count(box)));
  return *result;
}

Block Evaluator::compute_piece(std::size_t step, const Box& box) {
  const Step& own = plan()[step];
  if (own.as<Product>()) return multiply(step, box);
  if (own.as<Percentile>() && own.splits_itself) return select_by_radix(step, box);
  const Box source = plan().source_of(step, box);
  if (own.as<Reshape>()) {
    const ReshapedBox reshaped(plan()[own.argument()].shape, own.shape, box);
    return store(
        {&plan().fused(step), shape_of(box), {{block(own.argument(), source), reshaped.offset, reshaped.strides}}});
  }

  Task task = Softmax();
  if (const auto* reduction = own.as<Reduction>()) task = *reduction;
  if (const auto* window = own.as<Neighbourhood>()) task = place(*window, box, source);
  if (const auto* percentile = own.as<Percentile>()) task = percentile->within(box);
  const Domain cells = domain(own.argument(), source);
  Block result = allocate(own, cell_count(box));
  backend_->run(task, cells, result);
  return result;
}
// NOLINTEND(misc-no-recursion)

}  // namespace gpuc::calc
