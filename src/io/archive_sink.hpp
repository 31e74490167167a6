#pragma once

#include "io/sink.hpp"

namespace gpuc {

/// Writes tar archives, with members in the order of the inputs. Members that are not pictures pass through, unless
/// they share the stem of a picture that failed, as a.json and a.cls do with a.jpg.
///
/// An archive is finished when the items move on to another, so each one's items must be consecutive. It is left
/// unwritten if everything failed, or if its only input is an archive that breaks off.
std::unique_ptr<Sink> archive_sink(const Invocation& call, bool replaces_input);

}  // namespace gpuc
