#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/search/memory.h"
#include "kernels/oracle/verify.h"

namespace grite::harness {

struct SearchOptions {
  kernels::VerifyOptions verify;
  /// The most candidates to run; fewer, if many get as far as a full verdict and fail it. A later search with
  /// the same memory goes on where this one stopped.
  std::size_t candidates = 500;
  /// Asked between batches, if set. True ends the search with what it has.
  std::function<bool()> should_stop;
  /// Asked of the text of a candidate that has passed, if set. False rules it out.
  std::function<bool(const std::string&)> accepts;
};

struct SearchResult {
  /// The whole text of the file as it should be, if a candidate passed. It keeps the encoding and the line
  /// ends of the file that holds the kernel's code.
  std::optional<std::string> source;
  /// How many candidates were run.
  std::size_t candidates = 0;
  /// How many of those got no verdict or timing, as they compile to code that was already tried.
  std::size_t same_code = 0;
  /// No candidate is left to try.
  bool exhausted = false;
  /// For the log: what was ruled out, and last any pair that was accepted. `file` is left empty.
  std::vector<Attempt> attempts;
  /// What was wrong. Absent if the kernel passes as it is, which leaves the search exhausted, or if the
  /// search was stopped before that was known.
  std::optional<kernels::Failure> failure;
};

/// `text`, an edit of the kernel's editable text, in the encoding and with the line ends of that file on
/// disk.
std::string as_stored(const kernels::KernelFile& kernel, const std::string& text);

/// Searches edits of a kernel that fails for one that the oracle passes. It reads only `kernel`, its op's
/// definition, the oracle's verdicts and `memory`, and leaves alone the header lines that state what the
/// kernel must do.
SearchResult mend(const kernels::KernelFile& kernel, const Memory& memory, kernels::Oracle& oracle,
                  const SearchOptions& options);

}  // namespace grite::harness
