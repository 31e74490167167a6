// pendulum and view on a pseudo-terminal.

#include <csignal>

#include "support/check.hpp"
#include "support/terminal.hpp"

namespace gpuc::test {
namespace {

constexpr std::string_view caption = "space pauses";
constexpr Display::Rgb red{255, 0, 0};
constexpr Display::Rgb green{0, 255, 0};
constexpr Display::Rgb blue{0, 0, 255};

void save(const Sandbox& box, const std::string& body) {
  box.write_by_rename("s.glsl", "void mainImage(out vec4 c, in vec2 p) {\n  " + body + "\n}\n");
}

void check_every_exit(const Sandbox& box, const std::string& command) {
  const auto check = [&](const std::function<void(Terminal&)>& end, const std::string& status) {
    Terminal terminal(box, command);
    terminal.await_text(" fps");
    CHECK(!terminal.is_restored());
    end(terminal);
    terminal.await_text("status " + status + ".");
    CHECK(terminal.is_restored());
  };
  check([](Terminal& terminal) { terminal.type("q"); }, "0");
  check([](Terminal& terminal) { terminal.type("\x03"); }, "130");
  check([](Terminal& terminal) { terminal.signal_foreground(SIGTERM); }, "143");

  Terminal terminal(box, "set -m; " + command + "; echo asleep; read -r; fg");
  terminal.await_text(" fps");
  terminal.type("\x1a");
  terminal.await_text("asleep");
  CHECK(terminal.is_restored());
  terminal.type("\n");
  terminal.await_text(" fps");
  terminal.type("q");
  terminal.await_text("status 0.");
  CHECK(terminal.is_restored());
}

TEST_CASE("pendulum restores the terminal after q, Ctrl-C, SIGTERM and a suspension") {
  check_every_exit(Sandbox(), "gpuc pendulum --time 1000");
}

TEST_ON_BOTH_PATHS("on a terminal, pendulum draws the arms where they are, and ends with its time") {
  const Sandbox box;
  Terminal terminal(box, "gpuc pendulum --theta1 90deg --theta2 90deg --gravity 0 --time 0.2");
  terminal.await_text("status 0.");
  CHECK(terminal.is_restored());
  const Display display(40, 12, terminal.text().substr(0, terminal.text().rfind("\x1b[?1049l")));
  CHECK(display.line(11) == Holding{"1000 pendulums   0.2 s"});
  CHECK(std::max(display.pixel(25, 10), display.pixel(25, 11)) > Display::Rgb{50});
  CHECK(std::max(display.pixel(15, 10), display.pixel(15, 11)) == Display::Rgb{});
}

TEST_SUITE("device") {
  TEST_CASE("view restores the terminal after q, Ctrl-C, SIGTERM, a suspension and an error") {
    const Sandbox box;
    save(box, "c = vec4(1);");
    check_every_exit(box, "gpuc view s.glsl");

    Terminal terminal(box, "gpuc view s.glsl --max-memory 16K");
    terminal.await_text(" fps");
    terminal.resize(2000, 12);
    terminal.await_text("\x1b[?1049l");
    terminal.await_text("more device memory");
    terminal.await_text("status 1.");
    CHECK(terminal.is_restored());
  }

  TEST_CASE("view sees each save by rename, and after a typo shows its line over the last good picture") {
    const Sandbox box;
    save(box, "c = vec4(1, 0, 0, 1);");
    Terminal terminal(box, "gpuc view s.glsl");
    terminal.await_pixel(3, 3, red);
    save(box, "c = vec4(0, 1, 0, 1);");
    terminal.await_pixel(3, 3, green);
    save(box, "c = vec4(0, 0, 1, typo);");
    terminal.await_text("s.glsl:2");
    CHECK(terminal.display().pixel(3, 3) == green);
    save(box, "c = vec4(0, 0, 1, 1);");
    terminal.await_pixel(3, 3, blue);
    terminal.await([&] { return terminal.display().line(11) == Holding{std::string(caption)}; });
  }

  TEST_CASE("view gives keys to a buffer, which keeps its state through a save and starts again on Ctrl-R") {
    const Sandbox box;
    save(box, "c = texelFetch(iChannel0, ivec2(p), 0) / 255.;");
    const auto save_buffer = [&](const std::string& blue_level) {
      box.write_by_rename("a.glsl",
                          "float pressed(int key) { return texelFetch(iChannel1, ivec2(key, 1), 0).r; }\n"
                          "void mainImage(out vec4 c, in vec2 p) {\n"
                          "  c = vec4(texelFetch(iChannel0, ivec2(p), 0).rg + vec2(pressed(81), pressed(38)), " +
                              blue_level + ", 0);\n}");
    };
    save_buffer("7");
    Terminal terminal(box, "gpuc view s.glsl --buffer-a a.glsl --channel0 a --channel1 keyboard");
    terminal.await_pixel(3, 3, {0, 0, 7});
    terminal.type("q\x1b[A");
    terminal.await_pixel(3, 3, {1, 1, 7});
    save_buffer("9");
    terminal.await_pixel(3, 3, {1, 1, 9});
    terminal.type("\x12");
    terminal.await_pixel(3, 3, {0, 0, 9});
    terminal.type("\x04");
    terminal.await_text("status 0.");
  }

  TEST_CASE("view follows the window's size, the mouse and the keys") {
    const Sandbox box;
    save(box, "c = vec4(iResolution.xy, iMouse.x > 0 ? iMouse.x - 0.5 : 0, 1) / 255;");
    Terminal terminal(box, "gpuc view s.glsl");
    terminal.await_pixel(39, 21, {40, 22, 0});
    terminal.resize(60, 20);
    terminal.await_pixel(59, 37, {60, 38, 0});
    terminal.type("\x1b[<0;8;3M");
    terminal.await_pixel(0, 0, {60, 38, 7});
    terminal.type(" ");
    terminal.await_text("paused");
    terminal.type(" ");
    terminal.await_text(" fps");
  }
}

}  // namespace
}  // namespace gpuc::test
