// Arrays in text, as people save them.

#include <bit>
#include <random>

#include "array/convert.hpp"
#include "io/array_reader.hpp"
#include "io/array_writer.hpp"
#include "support/check.hpp"
#include "support/files.hpp"

namespace gpuc::test {
namespace {

using namespace std::string_literals;
using Cases = std::vector<std::pair<std::string, std::string>>;

ParsedArray read(const std::string& contents, DType type = DType::F64) {
  const TemporaryFolder folder;
  folder.write("x", contents);
  Input input = Input::open(folder.path("x"), "x");
  return read_array(input, {.type = type});
}

std::string written(const Array& array, ArrayFormat format) {
  const TemporaryFolder folder;
  Output output = Output::create(folder.path("x"), "x");
  ArrayWriter(output, format, array.dtype(), array.shape()).append(array.bytes());
  output.commit();
  return folder.read("x");
}

// The matrix as plain CSV, or the error.
std::string outcome(const std::string& contents, DType type = DType::F64) {
  try {
    return written(read(contents, type).array, ArrayFormat::Csv);
  } catch (const Error& error) {
    return error.what();
  }
}

TEST_CASE("the same matrix is read however it was saved") {
  for (const std::string& text : {"1.5,2,-3\n4,5,1600"s,
                                  "\xef\xbb\xbf"
                                  "1.5,2,-3\r\n4,5,1600\r\n\x1a"s,
                                  "1.5,2,-3\r4,5,1600\r"s,
                                  "\n\n 1.5 , 2 , -3 \n\n4,\t5,1600,,\n,,,\n\n"s,
                                  "1.5\t2\t-3\n4\t5\t1 600\n"s,
                                  "  1.5e0   +2 \t-3.\n# note\n4 5 1.6D+03\n"s,
                                  "1.5|2|\u22123\n4|5|1600\n"s,
                                  "1,5;2;-3\n4;5;1.600,0\n"s,
                                  "1,5;2;-3\n4;5;1\u00a0600\n"s,
                                  "1,5 2 -3\n4 5 1600\n"s,
                                  "sep=;\n1.5;2;-3\n4;5;1'600\n"s,
                                  "\"1.5\",\"2\",\"-3\"\n\"4\",\"5\",\"1,600\"\n"s,
                                  "\"1,5\",2,-3\n4,5,1600\n"s,
                                  "a,b,c\n1.5,2,-3\n4,5,1600\n"s,
                                  "Results; 2024,,\n,,\n\"a, \"\"b\"\"\",\"two\nlines\",\xe9\n1.5,2,-3\n4,5,1600\n"s,
                                  "2024 results\nx,y,z\n1.5,2,-3\n4,5,1600\n"s,
                                  ",0,1,2\n0,1.5,2,-3\n1,4,5,1600\n"s,
                                  ",2019,2020,2021\nUS,1.5,2,-3\nNA,4,5,1600\n"s,
                                  "date,a,b,c\n2020-01-01,1.5,2,-3\n2020-01-02,4,5,1600\n"s,
                                  ",,a,b,c\n0,0,1.5,2,-3\n0,1,4,5,1600\n"s,
                                  "V1\tV2\tV3\n1\t1.5\t2\t-3\n2\t4\t5\t1600\n"s,
                                  "\"1\" 1.5 2 -3\n\"2\" 4 5 1600\n"s,
                                  "\"2019\",\"2020\",\"2021\"\n1.5,2,-3\n#7,8,9\n4,5,1600\n"s,
                                  "name,a,b,c\nfirst,1.5,2,-3\nsecond,4,5,1600\n"s,
                                  "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 2 -3\n\"2\" 4 5 1600\n"s,
                                  "%%MatrixMarket matrix array real general\n% note\n2 3\n1.5\n4\n2\n5\n-3\n1600\n"s}) {
    CHECK_MESSAGE(outcome(text) == "1.5,2,-3\n4,5,1600\n", text);
  }
  CHECK(outcome("\xff\xfe"
                "1\0\t\0"
                "2\0\r\0\n\0"s) == "1,2\n");
  CHECK(outcome("NaN,-inf,Infinity,1e-999") == "nan,-inf,inf,0\n");
  CHECK(outcome("height\n1.5\n2\n") == "1.5\n2\n");
  CHECK(outcome("1,234;2,345") == "1.234,2.345\n");
}

TEST_CASE("text that is ragged, incomplete or ambiguous is an error with its line") {
  const Cases cases{{"1,2,3,4\n\n5,6,7\n", "x:3: expected 4 columns, found 3"},
                    {"1,2,3\n4,5\n6,7\n", "x:2: expected 3 columns, found 2"},
                    {"1,2\n,\n3,4\n", "x:2: column 1 is empty"},
                    {"1,,3\n4,5,6\n", "x:1: column 2 is empty"},
                    {",2,3\n4,5,6\n", "x:1: column 1 is empty"},
                    {"1,2\n3,x\n", "x:2: 'x' in column 2 is not a number"},
                    {"x,2\n3,4\n", "x:1: 'x' in column 1"},
                    {"1..5\n2\n", "x:1: '1..5'"},
                    {"NA,NA\n1,2\n", "x:1: 'NA'"},
                    {"1,2\n#N/A,4\n5,6\n", "x:2: '#N/A'"},
                    {"1,2\n3,1e999\n", "x:2: '1e999' in column 2 is too large"},
                    {"-->%%MatrixMarket matrix array real general\n1 1\n2 2\n", "x:1: expected a banner"},
                    {"name,2020,2021\nfirst,1,2\n", "x:1: 'name'"},
                    {"1\t2\n1,234\t5\n", "x:2: the comma in '1,234' could mark decimals or thousands"},
                    {"1,5;2\n2.5;3\n", "x:2: '2.5' in column 1 does not fit the decimal comma"},
                    {"1;2\n#WERT!;3\n", "x:2: '#WERT!' could start a row or a comment"},
                    {"####,####\n1,2\n", "x:1: '####'"},
                    {"1\n#DIV/0!\n2\n", "x:2: '#DIV/0!'"},
                    {"n,a\nx,1\n#2,3\n", "x:3: '#2'"},
                    {"price,count\n$1.50,2\n$2.50,4\n", "x:2: '$1.50'"},
                    {"sold,count\nTrue,2\nFalse,4\n", "x:2: 'True'"},
                    {"(1),(2)\n3,4\n", "x:1: '(1)'"},
                    {"1,2;\n3,4;\n", "x:1: '2;'"},
                    {"a,b\n1.5,\n3,4\n", "x:2: column 2 is empty"},
                    {"a,b,c\n1,2,\n3,4,\n", "x:2: column 3 is empty"},
                    {"# name: a\n1 2\n# name: b\n3 4\n", "x:3: this Octave file"},
                    {"a,b\n", "x:1: expected a row of numbers"},
                    {"# nothing\n\n", "x: the file holds no numbers"},
                    {"", "x: the file is empty"},
                    {"\x1f\x8b\x08", "x: this is compressed with gzip"},
                    {"PK\x03\x04", "such as .xlsx"},
                    {"\x01\0\x02"s, "x: this is neither"}};
  for (const auto& [text, error] : cases) CHECK_MESSAGE(outcome(text) == Holding{error}, text);
}

TEST_CASE("a row of empty cells is an error even where it ends the lines that are sampled") {
  CHECK(outcome("1,2\n3,4\n,\n# note\n") == Holding{"x:3: column 1 is empty"});
  std::string rows;
  for (int line = 1; line <= 101; ++line) rows += line == 100 ? ",\n" : "1,2\n";
  CHECK(outcome(rows) == Holding{"x:100: column 1 is empty"});
}

TEST_CASE("a first row of empty cells is not taken for a label") {
  const auto parsed = [](std::string_view text) {
    Input input = Input::of_bytes(to_bytes(bytes_of(text)), "x");
    return read_array(input, {.header = true, .missing = "nan"});
  };
  CHECK(written(parsed("1,2\n,\n").array, ArrayFormat::Csv) == "nan,nan\n");
  CHECK(parsed("1,2\n,\nfirst,4\n").warnings.at(0) == Holding{"taking 'first' for a label"});
}

TEST_CASE("a guess about the layout comes with a warning") {
  const Cases cases{{"0,1,2\n5,6,7\n", "x:1: took this line for data"},
                    {"x\n1,5\n2,25\n", "x:2: took '1,5' for 2 numbers"},
                    {"name,a\nfirst,1\n", "x:2: left out the first column"},
                    {"a,b\n,\n1,2\n", "x:2: left out this row"},
                    {"1,2\n,\n", "x:2: left out the empty cells"}};
  for (const auto& [text, warning] : cases) CHECK(read(text).warnings.at(0) == Holding{warning});
  for (const char* text : {"0,1,2\n3,4,5\n", ",a\n0,1\n", "Title\n1.5,2.5\n\n"}) CHECK(read(text).warnings.empty());
}

TEST_CASE("integers in text keep all 64 bits") {
  CHECK(outcome("9007199254740993,2.0,1e3", DType::I64) == "9007199254740993,2,1000\n");
  CHECK(outcome("1\n2.5\n", DType::I64) == "x:2: '2.5' in column 1 is not an exact 64-bit integer");
}

TEST_CASE("Matrix Market files of each kind are read, or refused with the line") {
  const Cases cases{{"coordinate real general\n2 2 3\n1 2 1.5\n2 1 3\n1 2 1\n", "0,2.5\n3,0\n"},
                    {"coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", "1,1\n1,0\n"},
                    {"Coordinate Integer Skew-Symmetric\r\n2 2 1\r\n2 1 9007199254740993\r\n",
                     "0,-9007199254740993\n9007199254740993,0\n"},
                    {"array real symmetric\n2 2\n1\n2\n3\n", "1,2\n2,3\n"},
                    {"array real skew-symmetric\n3 3\n1\n2\n3\n", "0,-1,-2\n1,0,-3\n2,3,0\n"},
                    {"coordinate real general\n1 2 0\n", "0,0\n"},
                    {"coordinate real general\n1 2 1\n1 1 1e16\n", "1e+16,0\n"},
                    {"array real general\n1 2\n10000000000000000\n1\n", "1e+16,1\n"},
                    {"coordinate complex general\n1 1 1\n1 1 1 1\n", "x:1: complex matrices are not supported"},
                    {"coordinate real general\n2 2\n", "x:2: expected the counts of rows, columns and entries"},
                    {"coordinate real general\n2 2 2\n1 1 1\n0 1 1\n", "x:4: expected a row from 1 to 2, not 0"},
                    {"coordinate real general\n2 2 1\n1 3 1\n", "x:3: expected a column from 1 to 2, not 3"},
                    {"coordinate real general\n2 2 2\n1 1 1\n", "expected 2 entries, found 1"},
                    {"array real general\n1 1\n1\n2\n", "x:4: expected 1 entries, found 2"},
                    {"array real symmetric\n2 3\n", "x:2: a symmetric matrix must be square"},
                    {"coordinate real general\n90000000 90000000 0\n", "memory"}};
  for (const auto& [text, wanted] : cases) {
    const std::string got = outcome("%%MatrixMarket matrix " + text);
    CHECK_MESSAGE((wanted.ends_with('\n') ? got == wanted : got == Holding{wanted}), text, got);
  }
}

TEST_CASE("megabytes of any floats read back exactly from each text format, and an error still has its line") {
  std::mt19937_64 random(1);
  Array matrix(DType::F64, {20000, 7});
  for (double& value : matrix.values<double>()) value = std::bit_cast<double>(random() & ~(std::uint64_t{1} << 52));
  for (const auto& [name, format] : array_formats) {
    if (format == ArrayFormat::Npz || format == ArrayFormat::Safetensors) continue;
    const Array back = read(written(matrix, format)).array;
    CHECK(back.shape() == matrix.shape());
    CHECK_MESSAGE(std::ranges::equal(back.bytes(), matrix.bytes()), name);
  }
  CHECK(outcome(written(matrix, ArrayFormat::Csv) + "1,2\n") == "x:20001: expected 7 columns, found 2");
}

TEST_CASE("a conversion may round, but loses nothing else") {
  const auto as = [](const std::string& text, DType type) {
    return written(convert(read(text).array, type), ArrayFormat::Csv);
  };
  CHECK(as("2049,2051,65519,5.9604645e-8,nan", DType::F16) == "2048,2052,65504,5.9604645e-08,nan\n");
  CHECK(as("257,259", DType::BF16) == "256,260\n");
  CHECK(error_of([&] { as("1,2\n3,65520", DType::F16); }) == "row 2, column 2 holds 65520, which does not fit f16");
  CHECK(error_of([&] { as("1e39", DType::F32); }) == Holding{"does not fit f32"});
  CHECK(error_of([&] { as("128", DType::I8); }) == Holding{"does not fit i8"});
  CHECK(error_of([&] { as("0.5", DType::I32); }) == Holding{"does not fit i32"});
}

}  // namespace
}  // namespace gpuc::test
