#pragma once

#include "calc/top.hpp"
#include "commands/calc/problem.hpp"
#include "runtime/json.hpp"

// What --top writes: rows of row,rank,index,value.

namespace gpuc::calc {

/// As text with headings, or else as an array of f64 with those four columns.
void write_top(const Request& request, const Problem& problem, const Processor& processor, const Watcher& watcher,
               ArrayOutput& output);

/// An object for each row.
Json top_as_json(const Request& request, const Problem& problem, const Processor& processor, const Watcher& watcher);

/// An integer that a double would round is written out in full.
Json exact_number(long double value, bool is_whole);

}  // namespace gpuc::calc
