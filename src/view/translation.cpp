#include "view/translation.hpp"

#include "base/encoding.hpp"
#include "base/fail.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "shader/source_text.hpp"

namespace gpuc::view {
namespace {

constexpr std::array shadertoy_inputs{
    "iResolution", "iTime",     "iTimeDelta", "iFrame",    "iFrameRate", "iMouse",       "iDate",
    "iSampleRate", "iChannel0", "iChannel1",  "iChannel2", "iChannel3",  "iChannelTime", "iChannelResolution"};

// Lines that other hosts of such shaders need, and that would clash with ours.
bool is_for_another_host(std::string_view line) {
  // A comment may mention any name.
  line = trim(line.substr(0, std::min(line.find("//"), line.find("/*"))));
  if (line.starts_with("#version") || line.starts_with("#!")) return true;
  if (line.starts_with("#extension")) return line.find("GL_OES_") != std::string_view::npos;
  const auto is_input = [](std::string_view word) { return std::ranges::count(shadertoy_inputs, word) > 0; };
  return line.starts_with("uniform ") && std::ranges::any_of(words_in(line), is_input);
}

// Whether a type comes before one of its uses, as in "float fma(".
bool defines_function(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::string_view before = trim(text.substr(0, at));
    std::size_t start = before.size();
    while (start > 0 && is_word_character(before[start - 1])) --start;
    const std::string_view word = before.substr(start);
    const bool is_type = word == "void" || word == "bool" || word == "float" || word.ends_with("int") ||
                         word.find("vec") <= 1 || word.starts_with("mat");
    if (is_type && !is_word_character(text[at - 1]) && trim(text.substr(at + name.size())).starts_with('('))
      return true;
  }
  return false;
}

// WebGL lacks these built-in functions, so a shader may have its own.
std::string macros_for_own_functions(std::string_view text, bool is_webgl_1) {
  std::string names =
      "fma frexp ldexp bitCount findLSB findMSB bitfieldExtract bitfieldInsert bitfieldReverse uaddCarry usubBorrow "
      "umulExtended imulExtended packUnorm4x8 packSnorm4x8 unpackUnorm4x8 unpackSnorm4x8 noise1 noise2 noise3 noise4 "
      "barrier textureGather";
  if (is_webgl_1) {
    names +=
        " round roundEven trunc modf isnan isinf sinh cosh tanh asinh acosh atanh inverse transpose determinant "
        "outerProduct";
  }
  std::string macros;
  for (const std::string_view name : split(names, ' ')) {
    if (defines_function(text, name)) macros += fmt::format("#define {0} gpuc_own_{0}\n", name);
  }
  return macros;
}

// Consumes a word, and the space around it.
std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_word_character));
  text = trim(text.substr(word.size()));
  return word;
}

// What glslViewer and GLSL Sandbox give to a variable of this name. Empty for any other.
std::string value_of_input(std::string_view name) {
  constexpr std::array<Named<std::string_view>, 11> inputs{{{"u_resolution", "iResolution"},
                                                            {"u_time", "iTime"},
                                                            {"u_delta", "iTimeDelta"},
                                                            {"u_frame", "iFrame"},
                                                            {"u_date", "iDate"},
                                                            {"u_mouse", "iMouse"},
                                                            {"u_pixelDensity", "1"},
                                                            {"resolution", "iResolution"},
                                                            {"time", "iTime"},
                                                            {"mouse", "iMouse.xy / iResolution.xy"},
                                                            {"v_texcoord", "gpuc_frag_coord.xy / iResolution.xy"}}};
  for (std::size_t i = 0; i < channel_count; ++i) {
    if (name == fmt::format("u_tex{}Resolution", i)) return fmt::format("iChannelResolution[{}]", i);
  }
  return std::string(value_named(inputs, name).value_or(""));
}

// Turns the declarations of a fragment shader's inputs and output into plain variables.
class FragmentInterface {
 public:
  /// Gives the line with its declarations rewritten. It stays one line.
  std::string rewritten(std::string_view line) {
    std::string result;
    for (std::size_t end = line.find(';'); end != std::string_view::npos; end = line.find(';')) {
      const std::string_view statement = line.substr(0, end);
      if (statement.find("//") != std::string_view::npos || statement.find("/*") != std::string_view::npos) break;
      result += as_variables(statement).value_or(std::string(statement) + ';');
      line.remove_prefix(end + 1);
    }
    return result.append(line);
  }

  /// To go before the shader.
  const std::string& macros() const { return macros_; }
  const std::string& output() const { return output_; }

 private:
  // Nothing unless it is such as "uniform highp vec2 a, b".
  std::optional<std::string> as_variables(std::string_view statement) {
    std::string_view storage = take_word(statement);
    if (storage == "layout" && statement.find(')') != std::string_view::npos) {
      statement.remove_prefix(statement.find(')') + 1);
      storage = take_word(statement);
    }
    if (storage != "uniform" && storage != "varying" && storage != "in" && storage != "out") return std::nullopt;
    std::string_view type = take_word(statement);
    if (type == "lowp" || type == "mediump" || type == "highp") type = take_word(statement);
    // One with a value of its own keeps that.
    if (storage == "uniform" && statement.find('=') != std::string_view::npos)
      return fmt::format("{} {};", type, statement);
    // The line may instead be part of a list of parameters, or a block.
    if (statement.find_first_of("(){") != std::string_view::npos) return std::nullopt;

    std::string variables;
    for (const std::string_view part : split(statement, ',')) {
      const std::string_view name = trim(part);
      const std::string value = value_of_input(name);
      if (storage == "out") output_ = name;
      if (type == "sampler2D") {
        add_sampler(name);
      } else {
        variables += fmt::format("{} {}{};", type, name, value.empty() ? "" : fmt::format(" = {}({})", type, value));
      }
    }
    return variables;
  }

  void add_sampler(std::string_view name) {
    for (std::size_t i = 0; i < channel_count; ++i) {
      if (name != fmt::format("u_tex{}", i)) continue;
      macros_ += fmt::format("#define {} iChannel{}\n", name, i);
      return;
    }
    // Using it is then an error that says what to do.
    macros_ += fmt::format("#define {0} {0}_is_not_one_of_u_tex0_to_u_tex3\n", name);
  }

  std::string macros_;
  std::string output_ = "gpuc_frag_colour";
};

// A Shadertoy shader may have a main() for other hosts, behind an #if.
bool is_fragment_shader(const std::string& text) {
  const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  return defines_function(text, "main") && (!has("mainImage") || has("u_resolution"));
}

}  // namespace

KernelRequest as_compute_shader(const Project& project, std::size_t pass) {
  const auto& [code, channels] = *project.passes.at(pass);
  std::vector<ShaderSource> parts{code};
  if (project.common) parts.insert(parts.begin(), *project.common);
  std::string all;
  for (ShaderSource& part : parts) {
    part.text = normalise_text(part.text);
    all += part.text;
  }
  const bool is_fragment = is_fragment_shader(all);
  if (!is_fragment && all.find("mainImage") == std::string::npos && all.find("#include") == std::string::npos)
    fail("{}: expected a function void mainImage(out vec4 colour, in vec2 pixel), or void main()", code.name);

  FragmentInterface interface;
  std::string body;
  for (const ShaderSource& part : parts) {
    // Errors in what follows then give this name.
    body += fmt::format("#line 1 \"{}\"\n", line_label_of(part.name));
    for (const std::string_view line : split(part.text, '\n')) {
      if (!is_for_another_host(line)) body += is_fragment ? interface.rewritten(line) : line;
      body += '\n';
    }
  }

  KernelRequest request{code, {.defines = {{"gl_FragCoord", "gpuc_frag_coord"}}, .robust = true}};
  std::vector<Define>& defines = request.options.defines;
  if (pass != image_pass) defines.push_back({"gpuc_DRAWS_BUFFER"});
  if (std::ranges::any_of(channels, &Channel::has_mipmaps)) defines.push_back({"gpuc_HAS_MIPMAPS"});
  const bool is_webgl_1 =
      is_fragment && all.find("#version 3") == std::string::npos && all.find("#version 4") == std::string::npos;
  std::string& text = request.source.text;
  text = "#version 460\n#include \"view/shadertoy.glsl\"\n" + macros_for_own_functions(all, is_webgl_1);
  if (is_fragment) {
    defines.push_back({"gl_FragColor", "gpuc_frag_colour"});
    text += interface.macros() + "#define main gpuc_main\n" + body;
    text += fmt::format("#undef main\nvoid main() {{ gpuc_main(); gpuc_store({}); }}\n", interface.output());
  } else {
    text += body + "void main() { mainImage(gpuc_frag_colour, gpuc_frag_coord.xy); gpuc_store(gpuc_frag_colour); }\n";
  }
  request.source.zeroes_variables = true;
  return request;
}

}  // namespace gpuc::view
