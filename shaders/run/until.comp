// For --until: runs after each repeat, and stops the chain if the named number is not zero.
#version 460
#include "control.glsl"

layout(push_constant) uniform Number {
  uint first_word;
  uint low_mask;  // The bits of that word, and of the next, that must be clear for the number to be zero.
  uint high_mask;
};

void main() {
  if (state != RUNNING) return;
  repeats++;
  uint bits = words[first_word] & low_mask;
  if (high_mask != 0) bits |= words[first_word + 1] & high_mask;
  if (bits != 0) stop(FINISHED);
}
