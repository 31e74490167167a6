// calc beside NumPy, which evaluates the very same text.

#include "support/numpy.hpp"

#include "support/check.hpp"

namespace gpuc::test {
namespace {

// `calc` sends a request to one running gpuc, and gives the answer and the array.
void check_calc(const std::string& script) {
  check_with_numpy(R"(
server = subprocess.Popen(['gpuc', '-q', 'calc', '--request', '-'], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
def calc(expression, inputs, output='out.npy', **more):
    for name, value in inputs.items():
        if isinstance(value, np.ndarray): np.save(name + '.npy', value)
    files = {name: name + '.npy' if isinstance(value, np.ndarray) else value for name, value in inputs.items()}
    print(json.dumps(dict(expression=expression, inputs=files, output=output, **more)), file=server.stdin, flush=True)
    answer = json.loads(server.stdout.readline())
    return answer, np.load(output) if output == 'out.npy' else None
def compare(what, got, wanted, allowed=0):
    assert got.shape == wanted.shape, (what, got.shape, wanted.shape)
    wrong = ~((got == wanted) | (np.isnan(got) & np.isnan(wanted)) | (abs(got - wanted) <= allowed) & np.isfinite(wanted))
    if wrong.any(): print(what, np.argwhere(wrong)[:3].tolist(), got[wrong][:3], wanted[wrong][:3])
)" + script + "server.stdin.close(); server.wait()\n");
}

TEST_SUITE("device") {
  TEST_CASE("every function is NumPy's to a few units in the last place, for special values too") {
    check_calc(R"(
unary = '''abs sign floor ceil trunc rint square sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh
           cosh tanh arcsinh arccosh arctanh degrees radians isnan isinf isfinite logical_not'''.split()
binary = 'divide floor_divide mod fmod power hypot arctan2 minimum maximum fmin fmax copysign logical_xor'.split()
calls = [f + '(a)' for f in unary] + [f + '(a, b)' for f in binary] + [f'a {sign} b' for sign in '< <= > >= == !='.split()]
special = [0, -0.0, 1, -1, 2, -2, 3, 0.5, -0.5, 10, 1000, 1e4, -93.4, 88, 1e-20, 1e30, np.pi, np.inf, -np.inf, np.nan]
for dtype, decades in (np.float32, 15), (np.float64, 150):
    def numbers(): return np.concatenate([random.normal(0, 2, 300), random.normal(size=300) * 10 ** random.uniform(-decades, decades, 300)])
    a, b = (np.concatenate([grid.ravel(), numbers()]).astype(dtype) for grid in np.meshgrid(special, special))
    for first in range(0, len(calls), 9):
        some = calls[first:first + 9]
        text = ' else '.join(f'{call} if k == {i}' for i, call in enumerate(some)) + ' else 0'
        got = calc(text, dict(a=a, b=b, k=np.arange(len(some), dtype='u1')[:, None]))[1]
        assert got.dtype == dtype
        for row, call in zip(got, some):
            wanted = eval(call, vars(np), dict(a=a.astype(np.longdouble), b=b.astype(np.longdouble))).astype(dtype)
            units = 8 + (np.minimum(abs(b), 1000) if call.startswith('power') else 0)
            compare((dtype, call), row, wanted, units * np.finfo(dtype).eps * abs(wanted) + 4 * np.finfo(dtype).tiny)
)");
  }

  TEST_CASE("random expressions parse and evaluate as in Python [slow]") {
    check_calc(R"(
def pick(words): return random.choice(words.split())
def number(depth):
    if depth == 0: return pick('a b c a b i 2 0.75 1e-1 3.5 pi')
    x, y = number(depth - 1), number(random.integers(depth))
    return random.choice([f'{x} + {y}', f'{x} - {y}', f'{x}*{y}', f'({x}) / (2 + abs({y}))', f'-{x}', f'({x})', f'-b ** 2 * {x}',
                          f'2 ** -c ** 2 - {x}', f'{pick("sin tanh arctan cbrt")}({x})', f'maximum({x}, {y})', f'clip({x}, -1, 2)',
                          f'where({condition(depth - 1)}, {x}, {y})', f'({whole(2)}) * 0.5 + {x}'])
def whole(depth):
    if depth == 0: return pick('i i 3 12')
    x, y = whole(depth - 1), whole(depth - 1)
    return random.choice([f'{x} {pick("+ - & | ^")} {y}', f'~{x}', f'({x}) {pick("// % >> <<")} 3', f'-{x}'])
def condition(depth):
    x = f'({number(depth)} {pick("< >=")} 0.123)'
    return random.choice([x, '~' + x, f'{x} & (a > b) | (i == 3)'])
inputs = dict(a=random.normal(size=(5, 7)), b=random.normal(size=7), c=random.normal(size=(3, 1, 1)), i=random.integers(-50, 50, (5, 1)))
for _ in range(16):
    text = f'{number(4)} + {number(3)} + a * 0'
    wanted = eval(text, vars(np), inputs)
    compare(text, calc(text, inputs)[1], wanted, 1e-9 * (1 + abs(wanted)))
)");
  }

  TEST_CASE("each type is widened before arithmetic, and a result is rounded to the type that was asked for") {
    check_calc(R"(
inputs = {'x' + code: random.integers(0, 100, 11).astype(code) for code in 'u1 u2 u4 u8 f2 f4'.split()}
inputs |= {'x' + code: random.integers(-100, 0, 11).astype(code) for code in 'i1 i2 i4 i8'.split()}
inputs |= dict(xb=random.random(11) > 0.5, big=(random.integers(-2**50, 2**50, 11)).astype('>i8'))
compare('types', calc(' - '.join(inputs), inputs)[1], eval(' - '.join(inputs), {n: v.astype('f8') for n, v in inputs.items()}))
a = random.integers(60000, 65536, 9).astype('u2')
compare('product', calc('a * a', dict(a=a))[1], a.astype('i8') ** 2)
got = calc('a / 257', dict(a=a), dtype='u8')[1]
assert got.dtype == 'u1'
compare('rounded', got, np.rint(a / 257))
)");
  }

  TEST_CASE("statistics and histograms are of the valid cells, with no loss over many chunks") {
    check_calc(R"(
a = (1e4 + random.normal(size=(1100, 1001))).astype('f4')
a[random.random(a.shape) < 0.01] = -9999
a[5, :3] = np.nan, np.inf, 0
has_f64 = calc('z', dict(z=np.zeros(1)))[0]['device'] != 'cpu'
valid = a[np.isfinite(a) & (a != -9999)].astype('f8')
answer = calc('a', dict(a=a), None, stats=True, nodata=-9999, histogram=37, range=[9997, 10002.5])[0]
for key, wanted in dict(count=valid.size, min=valid.min(), max=valid.max(), sum=valid.sum(), mean=valid.mean(), std=valid.std()).items():
    compare(key, np.array(answer[key]), np.array(wanted), (1e-6 if key == 'std' and not has_f64 else 1e-11) * wanted)
counts, edges = np.histogram(valid.astype('f4'), 37, (9997, 10002.5))
assert answer['histogram'] == dict(edges=edges.tolist(), counts=counts.tolist())
assert sum(calc('a', dict(a='a.npy'), None, histogram=5)[0]['histogram']['counts']) == np.isfinite(a).sum()
answer = calc('a * nan', dict(a=a[:2]), None, stats=True)[0]
assert answer['count'] == 0 and answer['mean'] is None
)");
  }

  TEST_CASE("a TIFF whose JPEG strip ends early is an error") {
    check_with_numpy(R"(
from PIL import Image
Image.fromarray(random.integers(0, 256, (64, 64, 3), np.uint8)).save('a.tif', compression='jpeg')
with open('a.tif', 'r+b') as file:
    file.seek(Image.open('a.tif').tag_v2[273][0] + 900)
    file.write(b'\xff\xd9')
assert 'damaged' in gpuc('calc', 'a', 'a=a.tif', '--stats').stderr
)");
  }

  TEST_CASE("a plain TIFF is read in any layout and window") {
    check_calc(R"(
import struct, zlib
from PIL import Image
def write_tiff(name, cells, tile, planar, order):
    height, width, bands = cells.shape
    across, down = tile or (width, 5)
    blocks = []
    for plane in np.split(cells, bands, 2) if planar else [cells]:
        if tile: plane = np.pad(plane, ((0, -height % down), (0, -width % across), (0, 0)))
        blocks += [zlib.compress(plane[y:y + down, x:x + across].astype(cells.dtype.newbyteorder(order)).tobytes())
                   for y in range(0, height, down) for x in range(0, width, across)]
    sizes = [len(block) for block in blocks]
    places = ('I', list(8 + np.cumsum([0] + sizes[:-1])))
    tags = {256: ('I', [width]), 257: ('I', [height]), 258: ('H', [8 * cells.itemsize] * bands), 259: ('H', [8]), 262: ('H', [1]),
            277: ('H', [bands]), 284: ('H', [1 + planar]), 339: ('H', [' uif'.index(cells.dtype.kind)] * bands)}
    tags |= {322: ('I', [across]), 323: ('I', [down]), 324: places, 325: ('I', sizes)} if tile else {273: places, 278: ('I', [down]), 279: ('I', sizes)}
    body, entries = b''.join(blocks), b''
    for tag, (code, values) in sorted(tags.items()):
        data = struct.pack(f'{order}{len(values)}{code}', *values)
        body += bytes(len(body) % 2)
        entries += struct.pack(order + 'HHI', tag, dict(B=2, H=3, I=4, d=12)[code], len(values))
        entries += data.ljust(4, b'\0') if len(data) <= 4 else struct.pack(order + 'I', 8 + len(body))
        body += data
    open(name, 'wb').write((b'II' if order == '<' else b'MM') + struct.pack(order + 'HI', 42, 8 + len(body)) + body +
                           struct.pack(order + 'H', len(tags)) + entries + bytes(4))
for tile in None, (16, 16), (96, 32):
    for planar, order, dtype in (False, '<', 'i2'), (True, '>', 'i2'), (False, '>', 'f4'):
        cells = random.integers(-100, 100, (43, 131, 5)).astype(dtype)
        write_tiff('in.tif', cells, tile, planar, order)
        wanted, what = cells + 0.5, (tile, planar, dtype)
        compare(what, calc('a + 0.5', dict(a='in.tif'))[1], wanted)
        compare(what, calc('a + 0.5', dict(a='in.tif'), window=[9, 14, 30, 20])[1], wanted[14:34, 9:39])
        compare(what, calc('a + 0.5', dict(a='in.tif:4'), window=[50, 1, 70, 40])[1], wanted[1:41, 50:120, 3])
calc('a + 0.5', dict(a='in.tif:2'), 'out.tif', window=dict(x=3, y=2, width=100, height=40))
with Image.open('out.tif') as ours:
    compare('written', np.array(ours), wanted[2:42, 3:103, 1])
calc('a + 0.5', dict(a='in.tif'), 'out.tif')
compare('bands', calc('a + 0.5', dict(a='out.tif'))[1], wanted + 0.5)
Image.fromarray(cells[..., 0] > 0).save('mask.tif')
compare('bits', calc('a + 0.5', dict(a='mask.tif'))[1], (cells[..., 0] > 0) + 0.5)
os.truncate('in.tif', 3000)
assert 'in.tif' in gpuc('calc', 'a', 'a=in.tif', '--stats').stderr
)");
  }
}

}  // namespace
}  // namespace gpuc::test
