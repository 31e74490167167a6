// What users type, and what clients and terminals send.

#include <algorithm>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "array/convert.hpp"
#include "base/byte_reader.hpp"
#include "base/encoding.hpp"
#include "base/text.hpp"
#include "calc/execute/cpu_evaluator.hpp"
#include "calc/execute/evaluator.hpp"
#include "calc/execute/glsl.hpp"
#include "calc/typing.hpp"
#include "cli/program.hpp"
#include "commands/calc/request_stream.hpp"
#include "fuzz/target.hpp"
#include "image/preset.hpp"
#include "image/process.hpp"
#include "io/codecs/reader.hpp"
#include "io/input_list.hpp"
#include "io/name_template.hpp"
#include "serve/forwarded.hpp"
#include "term/keys.hpp"

namespace gpuc::fuzz {
namespace {

using namespace std::string_literals;

void plan_with(const image::Recipe& recipe) {
  const auto any_file = [](const std::string& /*path*/) { return "P1 5 3 101010101010101"s; };
  for (const auto& operation : recipe.operations) operation->prepare(any_file);
  const image::PlannedImage planned =
      image::plan_image(read_image(file_of(any_file(""))), recipe, {ImageFormat::Pam, 20'000});
  require(planned.program.output.width > 0 && planned.program.output.height > 0, "the result has pixels");
}

// Lines of NAME=VALUE, for imgproc's options.
void geometry(std::string_view input) {
  image::Recipe recipe;
  for (const std::string_view line : split(input, '\n')) {
    for (image::Parameter* parameter : recipe.parameters()) {
      const std::string start = parameter->description().name + "=";
      if (line.starts_with(start)) parameter->set(line.substr(start.size()));
    }
  }
  plan_with(recipe);
}

std::vector<std::string> geometry_seeds() {
  return {"resize=40x30^\nfilter=bicubic\ncrop=4x2+1+0",
          "resize=250%x50%\nrotate=90\nblur=1.5",
          "resize=x2>\nflip=h",
          "resize=3x9!\nbackground=#fa0\nsharpen=1\nsharpen-radius=2",
          "background=1,2,3\nchannels=3",
          "rotate=-12.5\nbackground=red\ncurve=0:0.1,0.5:0.4,1:1\nshadows=1\ndenoise=0.2\nauto-white=true",
          "crop=4:3\ngravity=northeast\npad=9x9\nbackground=transparent",
          "overlay=logo\noverlay-at=northwest+1-1\noverlay-size=50%\noverlay-opacity=0.5",
          "normalize=0.48,0.46,0.41:0.27,0.26,0.28\nlayout=chw\ndtype=f16"};
}

void preset(std::string_view input) {
  image::Recipe recipe;
  image::Preset{"input", std::string(input)}.apply_to(recipe);
  plan_with(recipe);
}

void name_template(std::string_view input) {
  const NameTemplate name(input);
  require(name.example().starts_with(name.fixed_folder()), "a name lies in the fixed folder");
  require(name.expand({}).starts_with(name.fixed_folder()), "it lies there with empty fields too");
  require(name.has_fields() || name.expand({}) == name.example(), "only fields vary");
}

std::vector<std::string> name_template_seeds() {
  return {"out/{dir}/{stem}-{width}x{height:04d}.{ext}", "{archive}/{{{preset}}}/{index:06}.png"};
}

// The names in a list for --files-from, none of which is opened.
void file_list(std::string_view input) {
  for (const bool null_separated : {true, false}) {
    // Without -0, a list that is separated by NULs is refused.
    if (!null_separated && input.ends_with('\0') && !input.starts_with("\xff\xfe")) continue;
    for (const std::string& name : parse_file_list(std::string(input), "input", null_separated)) {
      require(!name.empty() && name.find('\0') == std::string::npos, "a name can be a path");
      require(null_separated || name.find_first_of("\r\n") == std::string::npos, "a name is one line");
    }
  }
}

std::vector<std::string> file_list_seeds() {
  return {"a.jpg\n\n  b c.png \r\n-\n", "\xef\xbb\xbf\xc3\xa9.jpg\r\n", "\xff\xfex\0\n\0y\0"s, "a\nb.jpg\0c.jpg\0"s};
}

// The expression, and on a second line what `s` stands for.
void expression(std::string_view input) {
  const std::vector<std::string_view> lines = split(input, '\n');
  const calc::Names names{{"a", calc::ArrayName{DType::F32, {2, 3}}},
                          {"b", calc::ArrayName{DType::U8, {3}, {}, true}},
                          {"c", calc::ArrayName{DType::Bool, {3, 2, 1}, {}, true}},
                          {"s", std::string(lines.back())}};
  const calc::Expression parsed = calc::parse_expression(lines.front(), names);
  std::vector<calc::Operand> operands;
  for (const std::string& name : parsed.inputs) {
    const auto& array = std::get<calc::ArrayName>(names.at(name));
    const Array values =
        convert(bytes_of("\0\1\xc8\7\2\7"s).first(element_count(array.shape)), DType::U8, array.shape, array.dtype);
    operands.push_back({AnnotatedArray(values), array.has_gaps ? std::optional(1.0) : std::nullopt});
  }
  const calc::Formula formula = calc::assign_types(parsed, operands).formula;
  require(formula.shape() == parsed.nodes[parsed.result].shape, "its shape was foreseen");
  const auto is_large = [](const calc::Step& step) { return element_count(step.shape) > 1000; };
  if (element_count(formula.shape()) == 0 || std::ranges::any_of(formula.steps, is_large)) return;

  calc::Evaluator evaluator(std::nullopt, formula);
  const calc::Domain domain = evaluator.domain(evaluator.plan().result(), whole_box(formula.shape()));
  calc::CpuEvaluator cells(domain);
  for (std::size_t cell = 0; cell < element_count(formula.shape()); ++cell) {
    const auto [real, whole, state] = cells.evaluate(cell);
    const bool has_bounds = calc::is_whole(formula.result().type) && state == calc::State::Data;
    require(!has_bounds || calc::Bounds{whole, whole}.lies_within(formula.result().bounds), "its bounds hold");
    require(state == calc::State::Data || formula.result().has_state(), "its state was foreseen");
  }
  require(!calc::prologue_of(domain, true).text.empty(), "it becomes GLSL");
}

std::vector<std::string> expression_seeds() {
  return {
      "(a - b) / (a + b) ** -2 // 3 % s\nnp.sqrt(b) * 1e-3",
      "where((b >> 3) & 0x1 | ~c, nan, clip(a, 0, pi))",
      "a if not c and b <= 1_000 or True else arctan2(a, b << 2 ^ 0b1)",
      "h = max(a @ a.T, 0)[::-1, None]; argmax(h, axis=-1) + nanmedian(stack([a, a], 1), (0, 2), keepdims=True).sum()",
      "focal_mean(a, 3) * shift(a, 1, -1) + slope(a.reshape(3, -1)).T - softmax(a) + digitize(b, [1, 2]) * isin(c, b)",
      "percentile(c * b, [5, 50], axis=0)[..., :a.shape[1]] @ nan_to_num(b) / nanstd(a, ddof=1) + all(c)"};
}

void request(std::string_view input) {
  Input file = file_of(input);
  while (const std::optional<std::string> text = calc::next_request(file))
    calc::request_from(calc::parse_request(*text), {});
}

std::vector<std::string> request_seeds() {
  return {R"({"id": [1], "version": 1, "expression": "a", "let": {"s": "a + 1"}, "inputs": {"a": "a.tif:4", "k": 0.5,
  "r": {"file": "r\"", "band": 3, "nodata": 0}}, "window": {"x": 1, "y": 2, "width": 3, "height": 4}, "range": [-1, 1]})",
          R"({"expression": "1", "stats": true, "histogram": 4, "window": [0, 0, 1, 1], "dtype": "u8", "nodata": -1}
{"expression": "t", "inputs": {"t": {"file": "t.csv", "columns": ["a"]}}, "top": 3, "percentiles": [2, 98], "size": [4, 4],
 "range": ["2%", 1], "zones": "z.tif", "format": "cog", "compress": "zstd", "missing": "nan"}
{"expression": "2", "colormap": "magma", "format": "png", "output": "o", "result-nodata": "nan"})"};
}

// All that a server does with a client's bytes, short of the job itself.
void message(std::string_view input) {
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, "there is a socket");
  const Descriptor server(ends[0]);
  write_all(Descriptor(ends[1]).get(), bytes_of(input.substr(0, 16 * kibibyte)), "the socket");
  std::optional<serve::Message> received = serve::receive_message(server, 1000);
  if (!received) fail("it is not a message");
  for (int i = 0; i < 3; ++i) received->descriptors.emplace_back(open("/dev/null", O_RDWR | O_CLOEXEC));
  const std::optional<serve::Forwarded> forwarded = serve::Forwarded::from(*std::move(received), getpid());
  if (!forwarded) fail("it is not a job");
  parse_command(forwarded->arguments, forwarded->call);
}

std::vector<std::string> message_seeds() {
  std::vector<std::string> seeds;
  for (std::string line : {"imgproc --resize 4x4^ --raw 2x2:rgb24 --shard 1/2 --max-memory 1.5G -o o/{stem} -- -a",
                           "matmul --n 4 --kernel all --dtype f16 --profile=t --device 0 -qv",
                           "--complete imgproc --fl", "calc -a a=@b --window 1x1+0+0 --range 0:1 --histogram 3",
                           "run k --inout y=a,b.npy:f32:3x4 --set a=1 -DA=2 --grid 1,2 --swap a,b",
                           "pendulum --theta1 90deg:2 --grid 2x2 --length 1:2", "view s --size 1x1 --help"}) {
    line = "run identity /home 18 GPUC_DEVICE=cpu  " + line + ' ';
    std::ranges::replace(line, ' ', '\0');
    Bytes length;
    append_integer(length, narrow<std::uint32_t>(line.size()));
    seeds.push_back(std::string(text_of(length)) + line);
  }
  return seeds;
}

void terminal(std::string_view input) {
  InputDecoder whole;
  InputDecoder halves;
  const std::size_t first = halves.decode(input.substr(0, input.size() / 2)).size();
  halves.decode(input.substr(input.size() / 2));
  require(first <= whole.decode(input).size() + 1, "a pause makes up no keys");
  const std::string shown = printable(input);
  require(printable(shown) == shown && as_utf8(shown) == shown, "printable text is plain UTF-8");
  const std::string line = json_line(std::string(input));
  require(printable(trim(line)) == trim(line) && Json::parse(line).is_string(), "JSON is plain text");
}

}  // namespace

std::vector<Target> command_targets() {
  return {{"geometry", geometry, geometry_seeds},
          {"preset", preset,
           [] { return std::vector{"description = 'x'\nresize = \"8x8>\" # comment\ntint = 0.6\nsrgb = true\n"s}; }},
          {"name_template", name_template, name_template_seeds},
          {"file_list", file_list, file_list_seeds},
          {"expression", expression, expression_seeds},
          {"request", request, request_seeds},
          {"message", message, message_seeds},
          {"terminal", terminal, [] { return std::vector{"q\x1b[<0;12;3M\x1b[A\x1b[<32;1;1m\xc2\x9b\xe2\x80\xa8"s}; }}};
}

}  // namespace gpuc::fuzz
