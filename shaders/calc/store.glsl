// Writes one cell of a kernel's result. The states start as zeros, which stand for data.

#ifdef STORES_TWO_WORDS
layout(binding = 2) restrict writeonly buffer Results { uvec2 results[]; };
#define STORED(words) words
#else
layout(binding = 2) restrict writeonly buffer Results { uint results[]; };
#define STORED(words) words.x
#endif

#ifdef STORES_STATES
layout(binding = 3) restrict buffer States { uint states[]; };  // A byte for each cell.
#endif

void store_words(uint index, uvec2 words, uint state) {
  results[index] = STORED(words);
#ifdef STORES_STATES
  if (state != DATA) atomicOr(states[index / 4], state << index % 4 * 8);
#endif
}

void store(uint index, Result value, uint state) { store_words(index, words_of(value), stored_state(value, state)); }
