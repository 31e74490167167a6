#include "term/painter.hpp"

#include "support/check.hpp"
#include "support/picture.hpp"
#include "support/terminal.hpp"
#include "term/keys.hpp"

namespace gpuc::test {
namespace {

TEST_CASE("true colour shows each pixel exactly, and sends only what changed") {
  Painter painter(Palette::TrueColour);
  std::string rgb = Picture::random({9, 8, 3}).raw();
  std::string text = painter.paint(bytes_of(rgb), {9, 4}, 4);
  CHECK(painter.paint(bytes_of(rgb), {9, 4}, 4).empty());
  ++rgb[100];
  const std::string change = painter.paint(bytes_of(rgb), {9, 4}, 4);
  CHECK(change.size() < 60);
  const Display display(9, 4, text + change);
  for (std::size_t i = 0; i < rgb.size(); ++i) CHECK(display.pixel(i / 3 % 9, i / 27).at(i % 3) == bytes_of(rgb)[i]);
}

TEST_CASE("256 colours come near a flat colour on average, and leave black and white pure") {
  const Picture colours = Picture::random({200, 1, 3});
  const auto error = [](const std::vector<double>& levels) {
    const std::string rgb = Picture::of({4, 4, 3}, levels).raw();
    const Display display(4, 2, Painter(Palette::Indexed).paint(bytes_of(rgb), {4, 2}, 2));
    double worst = 0;
    for (std::size_t channel = 0; channel < 3; ++channel) {
      double mean = 0;
      for (std::size_t i = 0; i < 16; ++i) mean += display.pixel(i % 4, i / 4).at(channel) / 16.0;
      worst = std::max(worst, std::abs(mean - levels[channel]));
    }
    return worst;
  };
  for (std::size_t x = 0; x < 200; ++x)
    CHECK(error({255 * colours.at(x, 0, 0), 255 * colours.at(x, 0, 1), 255 * colours.at(x, 0, 2)}) < 32);
  CHECK(error({0, 0, 0}) == 0);
  CHECK(error({255, 255, 255}) == 0);
  CHECK(error({120, 120, 120}) <= 5);
}

TEST_CASE("ASCII goes from a space to an at sign, with no colour") {
  const std::string rgb = Picture::of({2, 2, 3}, {0, 0, 0, 255, 255, 255}).raw();
  CHECK(Painter(Palette::Ascii).paint(bytes_of(rgb), {2, 1}, 1) == "\x1b[1;1H @");
}

TEST_CASE("the palette follows the environment") {
  CHECK(guess_palette({"xterm-256color", "truecolor", "en_US.UTF-8"}) == Palette::TrueColour);
  CHECK(guess_palette({"xterm-kitty"}) == Palette::TrueColour);
  CHECK(guess_palette({"xterm-256color", "", "C"}) == Palette::Indexed);
  CHECK(guess_palette({"xterm-256color", "truecolor", "de_DE.ISO-8859-1"}) == Palette::Ascii);
  CHECK(guess_palette({"xterm-256color", "truecolor", "", true}) == Palette::Ascii);
  CHECK(guess_palette({"dumb"}) == Palette::Ascii);
}

TEST_CASE("keys and mouse reports are found wherever the input is cut") {
  constexpr std::string_view input = "a\x1b[A\x1b[<0;12;3M\x1bOQ\x1b[<64;1;1Mq";
  for (std::size_t cut = 0; cut <= input.size(); ++cut) {
    InputDecoder decoder;
    std::vector<InputEvent> events = decoder.decode(input.substr(0, cut));
    for (const InputEvent& event : decoder.decode(input.substr(cut))) events.push_back(event);
    REQUIRE(events.size() == 4);
    CHECK(std::get<char>(events[0]) == 'a');
    CHECK(std::get<Arrow>(events[1]) == Arrow::Up);
    CHECK(std::get<MouseEvent>(events[2]).column == 11);
    CHECK(std::get<MouseEvent>(events[2]).row == 2);
    CHECK(std::get<char>(events[3]) == 'q');
  }
}

}  // namespace
}  // namespace gpuc::test
