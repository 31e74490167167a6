#pragma once

#include <map>
#include <unordered_set>

#include "pipeline/work.hpp"

// A collision is two outputs with one name, or an output with the name of another input.

namespace gpuc::imgproc {

/// Throws a usage error for the first collision that can be seen before any work.
void refuse_collisions(Work& work, const ImgprocOptions& options, const Invocation& call);

/// Finds the items that an earlier run of the same batch made from the others. Under --skip-existing and --update it
/// removes them. It throws a usage error if one would be replaced, unless refuse_collisions() will or --force allows
/// it. Gives the identities of the inputs that stay, though an output of some size could have their name.
std::set<std::string> deal_with_earlier_outputs(std::vector<Item>& items, const Destinations& destinations,
                                                const ImgprocOptions& options, const Invocation& call);

/// Says which names are the same file, through any links and dots. It remembers folders, since few serve many files.
class Identities {
 public:
  explicit Identities(const Invocation& call) : call_(call) {}

  std::string of(const std::string& name);

 private:
  const Invocation& call_;
  std::map<std::string, std::string, std::less<>> folders_;
};

/// For a job with archives, whose members' names are not known beforehand. For one thread at a time.
class ClaimedNames {
 public:
  /// The work's own inputs are claimed already.
  ClaimedNames(const Work& work, const Invocation& call);

  /// Gives an error message if another input has one of these outputs, or is one.
  std::optional<std::string> claim(const Item& item, std::span<const Target> targets);

 private:
  std::uint64_t key_of(const OutputName& name);

  Identities identities_;
  std::unordered_set<std::uint64_t> inputs_;
  std::unordered_set<std::uint64_t> outputs_;
  std::string container_;
};

}  // namespace gpuc::imgproc
