#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "cli/command_line.hpp"
#include "commands/live.hpp"
#include "runtime/array_input.hpp"
#include "term/graphics.hpp"

// Kinds of option that several commands have. The parsers throw usage errors.
namespace gpuc {

/// Two positive whole numbers around a separator; nothing if it is not that.
std::optional<std::array<std::size_t, 2>> parse_pair(std::string_view text, char separator);

/// "WxH", of at most a billion pixels.
std::array<std::size_t, 2> parse_picture_size(std::string_view text);

double parse_between(std::string_view text, double low, double high);

constexpr std::array<Named<Sampler::Filter>, 3> sampler_filters{
    {{"linear", Sampler::Filter::Linear}, {"nearest", Sampler::Filter::Nearest}, {"mipmap", Sampler::Filter::Mipmap}}};
constexpr std::array<Named<Sampler::Wrap>, 3> sampler_wraps{
    {{"clamp", Sampler::Wrap::Clamp}, {"repeat", Sampler::Wrap::Repeat}, {"mirror", Sampler::Wrap::Mirror}}};

void declare_table_options(Options& add, text::TableOptions& options);
/// The table options, and --scale.
void declare_input_options(Options& add, InputOptions& options);
void declare_alignment(Options& add, InputOptions& options);
void declare_force(Options& add, bool& force);

void declare_live_options(Options& add, LiveOptions& options);
void declare_graphics(Options& add, std::optional<Graphics>& graphics);

}  // namespace gpuc
