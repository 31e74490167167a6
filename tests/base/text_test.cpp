#include "base/text.hpp"

#include "base/checked.hpp"
#include "base/encoding.hpp"
#include "support/check.hpp"

namespace gpuc::test {
namespace {
using namespace std::string_view_literals;

TEST_CASE("numbers and sizes are read whole or not at all") {
  CHECK(parse_number("+1.5e2") == 150.0);
  CHECK(parse_count("18446744073709551615") == ~0ULL);
  CHECK(parse_size("512M") == 512 * mebibyte);
  CHECK(parse_size("1.5GiB") == 3 * gibibyte / 2);
  CHECK(parse_size("4096") == 4096U);
  for (const auto bad : {"", "1x", "1,5", "+-1", " 1"}) CHECK(!parse_number(bad));
  for (const auto bad : {"-1", "1.0", "18446744073709551616"}) CHECK(!parse_count(bad));
  for (const auto bad : {"0", "-1M", "M", "nan", "1e30", "5Q"}) CHECK(!parse_size(bad));
  CHECK(format_size(1536) == "1.5 KiB");
}

TEST_CASE("text reads the same however it was saved") {
  for (const std::string_view saved :
       {"a \xc3\xa9\nb\n"sv, "\xef\xbb\xbf\x61 \xc3\xa9\r\nb\r\n"sv, "a\xa0\xe9\rb\r"sv,
        "\xff\xfe\x61\0 \0\xe9\0\r\0\n\0b\0\n\0"sv, "\xfe\xff\0a\0 \0\xe9\0\n\0b\0\n"sv}) {
    CHECK(normalise_text(saved) == "a \xc3\xa9\nb\n");
  }
  CHECK(normalise_text("\x93net\x94 \x96 \x80") == "“net” – €");
  // Windows-1252 leaves this byte undefined, and the text goes on after it.
  const std::string filler(100'000, 'a');
  CHECK(normalise_text("\x81" + filler + "\x81\x80") == filler + "€");
  CHECK(printable("a\n\x1b[2J") == "a\\x0a\\x1b[2J");
}

TEST_CASE("sizes that overflow are errors") {
  CHECK(checked_product(3UL, 5UL, 7UL) == 105);
  CHECK(error_of([] { checked_product(1UL << 32, 1UL << 32); }) == Holding{"too large"});
  CHECK(error_of([] { narrow<std::uint32_t>(1UL << 32); }) == Holding{"too large"});
}

}  // namespace
}  // namespace gpuc::test
