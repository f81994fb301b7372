#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kernels/draft/program.h"
#include "kernels/ops/op.h"

namespace grite::kernels::drafting {

/// The header lines that judge some launches of a real file.
struct Draft {
  /// Unique among a file's drafts, and fit for a file's name.
  std::string name;
  /// The function that has the launches, or empty if there is none.
  std::string host;
  std::vector<std::string> kernels;
  /// As in `op:`. Empty if none was guessed.
  std::string op;
  std::vector<std::string> launches;
  /// What the user must settle. The oracle refuses the draft until their lines are deleted.
  std::vector<std::string> gaps;
  std::string text;
};

struct DraftOptions {
  /// The value of `source:`.
  std::string source;
  /// The value of `op:` for every draft. Empty: each is guessed.
  std::string op;
  /// The values of `include:` and `define:` lines.
  std::vector<std::string> includes;
  std::vector<std::string> defines;
  /// Takes the value of `op:`.
  std::function<std::shared_ptr<const Op>(const std::string&)> load_op;
};

/// At least one for each kernel, and none twice. Throws what `load_op` does.
std::vector<Draft> draft_headers(const Program& program, const DraftOptions& options);

}  // namespace grite::kernels::drafting
