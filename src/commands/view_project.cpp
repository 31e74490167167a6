#include "commands/view_project.hpp"

#include "base/fail.hpp"
#include "view/export_file.hpp"

namespace gpuc {
namespace {

using ChannelKind = view::Channel::Kind;

bool names_file(const std::string& path, const Invocation& call) {
  std::error_code ignored;
  const auto status = std::filesystem::status(call.resolve(path), ignored);
  return path == "-" || (std::filesystem::exists(status) && !std::filesystem::is_directory(status));
}

// A file may have a name that looks like more than a name.
ChannelOption as_meant(const ChannelOption& option, const Invocation& call) {
  if (!names_file(option.text, call)) return option;
  return {.number = option.number, .source = option.text};
}

// The default samplers are Shadertoy's.
view::Channel channel_for(const ChannelOption& option, const view::Project& project, const Invocation& call) {
  view::Channel channel{
      .kind = ChannelKind::Picture, .path = option.source, .sampler = {Sampler::Filter::Mipmap, Sampler::Wrap::Repeat}};
  const auto buffer =
      narrow<std::size_t>(std::ranges::find(view::pass_names, option.source) - view::pass_names.begin());
  const bool is_file = names_file(option.source, call);
  if (buffer < view::buffer_count && project.passes.at(buffer)) {
    channel = {.kind = ChannelKind::Buffer, .buffer = buffer};
  } else if (buffer < view::buffer_count && !is_file) {
    fail_usage("--channel{0} {1} needs --buffer-{1}", option.number, option.source);
  } else if (option.source == "keyboard" && !is_file) {
    channel = {.kind = ChannelKind::Keyboard, .sampler = {Sampler::Filter::Nearest}};
  }
  channel.sampler = {option.filter.value_or(channel.sampler.filter), option.wrap.value_or(channel.sampler.wrap)};
  return channel;
}

// One that names no pass goes to all, but leaves alone the buffers and keyboard that an export has there.
void set_channels(view::Project& project, const ViewOptions& options, const Invocation& call) {
  const view::Project exported = project;
  for (const bool names_pass : {false, true}) {
    for (const ChannelOption& given : options.channels) {
      const ChannelOption option = as_meant(given, call);
      if (option.pass.has_value() != names_pass) continue;
      if (option.pass && !project.passes.at(*option.pass))
        fail_usage("--channel{} {} needs --buffer-{}", option.number, given.text, view::pass_names.at(*option.pass));
      for (std::size_t pass = 0; pass < project.passes.size(); ++pass) {
        if (!project.passes.at(pass) || option.pass.value_or(pass) != pass) continue;
        const ChannelKind own = exported.passes.at(pass)->channels.at(option.number).kind;
        if (names_pass || (own != ChannelKind::Buffer && own != ChannelKind::Keyboard))
          project.passes.at(pass)->channels.at(option.number) = channel_for(option, project, call);
      }
    }
  }
}

void require_exported_channels(const view::Project& project, const Invocation& call) {
  for (const std::optional<view::Project::Pass>& pass : project.passes) {
    for (std::size_t i = 0; pass && i < view::channel_count; ++i) {
      const view::Channel& channel = pass->channels.at(i);
      if (channel.kind == ChannelKind::Unsupported) {
        fail("{0}: iChannel{1} is of type '{2}', which view lacks; --channel{1} FILE puts a picture in its place",
             pass->code.name, i, channel.path);
      }
      if (channel.kind == ChannelKind::Picture && !names_file(channel.path, call)) {
        fail("{0}: iChannel{1} needs the picture {2}; save it there, or add --channel{1} FILE", pass->code.name, i,
             channel.path);
      }
    }
  }
}

}  // namespace

std::vector<std::string> shader_paths(const ViewOptions& options) {
  std::vector<std::string> paths{options.files[0]};
  for (const std::optional<std::string>& path : options.buffers) {
    if (path) paths.push_back(*path);
  }
  if (options.common) paths.push_back(*options.common);
  return paths;
}

view::Project assemble_project(const ViewOptions& options, const std::vector<ShaderSource>& files,
                               const Invocation& call) {
  const bool is_export = view::is_export(files[0]);
  if (options.pick && !is_export)
    fail_usage("--pick chooses among the shaders of an export, and {} is none", files[0].name);
  view::Project project = is_export ? view::parse_export(files[0], options.pick) : view::Project();
  if (!is_export) project.passes[view::image_pass] = {files[0]};
  auto file = files.begin() + 1;
  for (std::size_t i = 0; i < view::buffer_count; ++i) {
    if (!options.buffers.at(i)) continue;
    std::optional<view::Project::Pass>& pass = project.passes.at(i);
    pass = {*file++, pass ? pass->channels : view::Channels()};
  }
  if (options.common) project.common = *file;
  set_channels(project, options, call);
  if (is_export) require_exported_channels(project, call);
  return project;
}

}  // namespace gpuc
