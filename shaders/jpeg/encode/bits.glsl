// A bit writer, which fills words from their most significant bit. The includer defines store_word().

void store_word(uint index, uint word);

uint position, gathered = 0;

// `length` is from 1 to 32, and `bits` has no higher ones.
void put_bits(uint bits, uint length) {
  uint used = position % 32, aligned = bits << 32 - length;
  gathered |= aligned >> used;
  if (used + length >= 32) {
    store_word(position / 32, gathered);
    gathered = aligned << 1 << 31 - used;
  }
  position += length;
}

void flush_bits() {
  if (position % 32 != 0) store_word(position / 32, gathered);
}
