// The user's own GLSL, as a step.

#include "image/operation.hpp"

namespace gpuc::image {
namespace {

class Expr final : public Operation {
 public:
  Expr() : Operation({.order = 60, .colour_only = true}) {}

  std::vector<Parameter*> parameters() override { return {&statements_}; }

  std::optional<std::string> needs_vulkan() const override {
    return statements_.given() ? std::optional(statements_.description().name) : std::nullopt;
  }

  void plan(Plan& plan) const override {
    if (!statements_.given()) return;
    // The #line makes errors name the option, and count from its own first line.
    const std::string source = fmt::format(
        "void user_statements(inout vec4 c, vec2 xy, vec2 size) {{\n#line 1 \"--expr\"\n{}\n;}}\n"
        "vec4 expr(vec4 c, uint at) {{ user_statements(c, vec2(position), vec2(pass.picture_size)); return c; }}\n",
        *statements_);
    plan.add(make_step({"expr", source}, [](const auto&) { fail_usage("--expr needs Vulkan"); }), Encoding::Linear,
             Encoding::Linear);
    plan.facts.coloured = true;
  }

 private:
  Setting<std::string> statements_ = text_setting(
      {"expr", Parameter::Kind::Text, "GLSL", "Statements on vec4 c (linear), with vec2 xy and size; needs Vulkan"});
};

}  // namespace

std::unique_ptr<Operation> make_expr() { return std::make_unique<Expr>(); }

}  // namespace gpuc::image
