// Packed operands of i8. Each line (a row of A or a column of B) is cut along K into chunks, as tensor cores want both.
//
// An operand is [layer][group of lines][chunk][line in the group], so a slab of a group is contiguous. A layer is one
// product of a batch, or one modulus. Lines are padded with zeros to whole slabs, and there are whole tiles of them.
#if CHUNK_WORDS == 4
#define Chunk uvec4
#else
#define Chunk uvec2
#endif
const uint CHUNK_BYTES = 4 * CHUNK_WORDS;
layout(constant_id = 30) const uint GROUP = 128;  // the shorter side of a tile; a power of two, at least 16

#define BAND 16  // for grid.glsl: bytes leave room in the cache for more rows

#define LAYOUT_CONSTANTS uint line_chunks, a_lines, b_lines;

#define CHUNK_INDEX(lines, layer, line, chunk) \
  ((((layer) * (lines) + (line)) / GROUP * line_chunks + (chunk)) * GROUP + (line) % GROUP)
