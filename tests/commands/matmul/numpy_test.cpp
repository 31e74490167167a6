// The command beside NumPy, on files that NumPy wrote.

#include "support/numpy.hpp"

#include "support/check.hpp"

namespace gpuc::test {
namespace {

// `same` runs gpuc on two arrays and compares with `@`, or with `wanted`.
constexpr std::string_view preamble = R"(
def whole(*shape, dtype='f4'): return random.integers(0, 6, shape).astype(dtype)
def matmul(*arguments): return gpuc('matmul', *arguments)
def same(a, b, *flags, wanted=None, version=None):
    for name, array in ('a.npy', a), ('b.npy', b):
        with open(name, 'wb') as file: np.lib.format.write_array(file, array, version)
    outcome = matmul('a.npy', 'b.npy', '-o', 'c.npy', '--verify', *flags)
    got = outcome.returncode or np.load('c.npy')
    wanted = a @ b if wanted is None else wanted
    if outcome.returncode or got.dtype != wanted.dtype or not np.array_equal(got, wanted):
        print(a.shape, a.dtype, b.shape, b.dtype, flags, outcome.stderr)
)";

void check_products(const std::string& script) { check_with_numpy(std::string(preamble) + script); }

TEST_ON_BOTH_PATHS("vectors, batches, transposes and empty axes follow NumPy") {
  check_products(R"(
for left, right in [((5,), (5,)), ((5,), (2, 5, 3)), ((2, 3, 5), (5,)), ((4, 3, 5), (5, 2)), ((3, 5), (4, 5, 2)),
                    ((2, 1, 3, 5), (4, 5, 2)), ((1, 4, 2, 3, 5), (3, 4, 1, 5, 2)), ((0, 5), (5, 3)), ((3, 0), (0, 2)),
                    ((0, 3, 5), (5, 2))]:
    same(whole(*left), whole(*right))
a, b = whole(2, 5, 3), whole(7, 5)
same(a, b, '--transpose-a', '--transpose-b', wanted=a.swapaxes(1, 2) @ b.T)
)");
}

TEST_CASE("types follow NumPy's promotion, and narrow ones return in 32 bits") {
  check_products(R"(
types = '? u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8'.split()
for left in types:
    for right in types:
        common = np.promote_types(left, right)
        if common != bool and common.itemsize < 4: common = np.dtype(common.kind + '4')
        a, b = whole(3, 40, dtype=left), whole(40, 2, dtype=right)
        same(a, b, wanted=a.astype(common) @ b.astype(common))
a = random.integers(-2**30, 2**30, (4, 4))
same(a, a)
a = random.normal(size=(4, 1))
same(a, a.T, '--dtype', 'f16', wanted=a.astype('f2').astype('f4') @ a.T.astype('f2').astype('f4'))
)");
}

TEST_CASE("each kind of .npy file is read, or refused by name") {
  check_products(R"(
a, b = whole(2, 70, 50), whole(50, 30)
same(np.asfortranarray(a), np.asfortranarray(b))
same(a.astype('>f8'), b.astype('>i2'), wanted=(a @ b).astype('f8'))
for version in (2, 0), (3, 0): same(a, b, version=version)
same(whole(1200, 1000).astype('>f4'), whole(1000, 1100))
for name, array in [('object', np.array([None])), ('structured', np.zeros(2, 'f4,f4')), ('complex', np.zeros(2, 'c8')),
                    ('string', np.array(['a']))]:
    np.save('a.npy', array)
    outcome = matmul('a.npy', 'a.npy')
    if outcome.returncode != 1 or f'a.npy: {name}' not in outcome.stderr: print(outcome)
)");
}

TEST_ON_BOTH_PATHS("a large result in a file in memory is whole, or leaves the old file as it was") {
  check_products(R"(
import tempfile
with tempfile.TemporaryDirectory(dir='/dev/shm') as folder:
    a, b, result = whole(2100, 3, dtype='i4'), whole(3, 2003, dtype='i4'), f'{folder}/c.npy'
    np.save('b.npy', b)
    for scale, status in (1, 0), (1 << 28, 1):
        np.save('a.npy', a * scale)
        outcome = matmul('a.npy', 'b.npy', '-o', result)
        if outcome.returncode != status or not np.array_equal(np.load(result), a @ b): print(outcome)
    np.save('c.npy', a @ b)
    if open('c.npy', 'rb').read()[128:] != open(result, 'rb').read()[128:]: print('its length')
)");
}

TEST_CASE("NumPy's text is read, and NumPy reads ours") {
  check_products(R"(
a = random.normal(size=(6, 4))
np.savetxt('a.txt', a, header='made by NumPy')
np.savetxt('eye.csv', np.eye(4), delimiter=',')
for name, delimiter in ('c.csv', ','), ('c.tsv', '\t'), ('c.txt', None):
    matmul('a.txt', 'eye.csv', '-o', name)
    if not np.array_equal(np.loadtxt(name, delimiter=delimiter), a): print(name)
)");
}

}  // namespace
}  // namespace gpuc::test
