// An Evaluator's matrix products, a block at a time.

#include "calc/execute/evaluator.hpp"

namespace gpuc::calc {
namespace {

// The work of a product is a box of its result with one more axis, along which the sums run.
class ProductBoxes {
 public:
  explicit ProductBoxes(std::size_t batch_axes) : batch_axes_(batch_axes) {}

  static Box result(const Box& work) { return {work.begin(), work.end() - 1}; }

  static Box left(const Box& work) {
    Box box = result(work);
    box.back() = work.back();
    return box;
  }

  Box right(const Box& work) const {
    Box box = work;
    box.resize(batch_axes_);
    box.insert(box.end(), {work.back(), work.rbegin()[1]});
    return box;
  }

  matmul::Dims dims(const Shape& work) const {
    const Lanes rows(work, batch_axes_, work.size() - 2 - batch_axes_);
    return {rows.length, work.rbegin()[1], work.back(), rows.outer};
  }

 private:
  std::size_t batch_axes_;
};

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): its operands are earlier steps.
Block Evaluator::multiply(std::size_t step, const Box& box) {
  constexpr std::size_t deep_enough = 1024;
  const Step& own = plan()[step];
  const ProductBoxes boxes(own.as<Product>()->batch_axes);
  const Block result = allocate(own, cell_count(box));
  const DType dtype = result.values.dtype();

  Splitting splitting{.box = box, .grain = own.grain, .is_serial = true};
  splitting.box.push_back({0, plan()[own.argument()].shape.back()});
  splitting.grain.push_back(deep_enough);
  splitting.survey = [&](Survey& needs, const Box& work) {
    needs.add_block(own.argument(0), ProductBoxes::left(work));
    needs.add_block(own.argument(1), boxes.right(work));
    needs.add_buffer(cell_count(ProductBoxes::result(work)) * size_of(dtype));
  };
  Shape piece = choose_pieces(splitting);
  // That memory holds the operands and the sums too, besides the kernel's own buffers.
  const std::unique_ptr<Multiplication> multiplication = backend_->multiplication(dtype, boxes.dims(piece), room_ / 2);
  splitting.excess = [&, most = multiplication->block()](const Shape& work) {
    const auto over = [](std::size_t size, std::size_t limit) {
      return std::max(1.0, static_cast<double>(size) / static_cast<double>(limit));
    };
    const matmul::Dims dims = boxes.dims(work);
    return over(dims.m, most.m) * over(dims.n, most.n) * over(dims.k, most.k) * over(dims.count, most.count);
  };
  if (splitting.excess(piece) > 1) piece = choose_pieces(splitting);

  const bool is_one_block = std::ranges::equal(std::span(piece).first(box.size()), shape_of(box));
  const Block sums = is_one_block ? result : allocate(own, element_count(piece) / piece.back());
  for_each_piece(splitting, piece, [&](Evaluator& part, const Box& work) {
    const Block left = part.block(own.argument(0), ProductBoxes::left(work));
    const Block right = part.block(own.argument(1), boxes.right(work));
    part.backend_->finish();
    multiplication->run(left.values, right.values, sums.values, boxes.dims(shape_of(work)), work.back().first > 0);
    if (!is_one_block && work.back().last() == splitting.box.back().last())
      part.paste(sums, ProductBoxes::result(work), result, box);
    return [] {};
  });
  return result;
}

}  // namespace gpuc::calc
