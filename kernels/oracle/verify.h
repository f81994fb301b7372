#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/backend/backend.h"

namespace grite::kernels {

enum class BackendChoice : std::uint8_t { automatic, gpu, cpu };

struct VerifyOptions {
  BackendChoice backend = BackendChoice::automatic;
  /// A name or an absolute path, in place of the file's `op:`.
  std::string op;
  std::uint64_t seed = 1;
  /// Absent: what the back end's budget allows.
  std::optional<std::size_t> cases;
  bool shrink = true;
  /// How many cases run at once. 0: one a core.
  unsigned threads = 0;
  /// Past it, or once `stop` returns true, the call gives up. Any thread may call `stop`, and often.
  std::optional<std::chrono::steady_clock::time_point> deadline;
  std::function<bool()> stop;

  /// One of kStrategyChoice. Empty: grite's own.
  std::string strategy;

  bool is_stopped() const {
    return (deadline && std::chrono::steady_clock::now() >= *deadline) || (stop && stop());
  }
};

/// The first wrong element of an output.
struct WrongElement {
  std::string tensor;
  /// One entry for each of the tensor's dims.
  std::vector<std::int64_t> index;
  double expected = 0;
  double got = 0;
  double bound = 0;
  /// How many of the tensor's elements are wrong, of how many.
  std::size_t wrong = 0;
  std::size_t total = 0;
};

struct Failure {
  Fault fault = Fault::mismatch;
  /// What happened. It may quote the compiler or the kernel, so it is not safe for a terminal.
  std::string message;
  /// In the kernel's file, or 0.
  int line = 0;
  /// The back end that saw it.
  std::string backend;
  /// The smallest case found with this fault, for `replay`, and the case that was shrunk to it.
  std::string test;
  std::string first_test;
  /// `test` in parts.
  std::string dtype;
  std::vector<std::pair<std::string, std::int32_t>> shape;
  std::string values;
  std::optional<WrongElement> element;
  /// What the wrong elements share, such as `only the last 3 columns`. May be empty.
  std::string pattern;
};

struct Verdict {
  /// Absent: a pass.
  std::optional<Failure> failure;
  std::string op;
  std::vector<Element> dtypes;
  /// `cpu` or `gpu`, and the host compiler or the card.
  std::string backend;
  std::string device;
  /// The cases that count, up to and with the one that failed.
  std::size_t cases = 0;
  /// Cases that ran and passed, but that an output of zeros would have passed too.
  std::size_t uncounted_cases = 0;
  /// Large cases that got fewer rows, because the kernel is very slow on the CPU. It depends on the machine.
  std::size_t lightened_cases = 0;
  /// Small cases that ran on the CPU beside a GPU, for races and bounds.
  std::size_t cpu_cases = 0;
  /// Elements where sound kernels may overflow or disagree.
  std::size_t unjudged_elements = 0;
  /// The file's `requires:` lines.
  std::vector<std::string> requirements;
  /// What a pass does not show, a phrase each.
  std::vector<std::string> unchecked;
};

/// How far one variant of a kernel got through a list of cases.
struct Screening {
  /// False if the call was stopped first. Then the rest means nothing.
  bool judged = false;
  /// The first, not shrunk and perhaps with no line. Absent: it passed every case. A header that cannot be
  /// read is a `compile_error`, and so is one that rules out a case or cannot be launched at it.
  std::optional<Failure> failure;
  /// How many cases it passed before that.
  std::size_t passed = 0;
  /// Of the failing case's elements, from 0 to 1. It is 1 where there is no output to compare.
  double wrong_share = 0;

  bool ok() const { return judged && !failure; }
  /// Higher is nearer to a pass. Below 0 for what does not compile.
  double score() const {
    if (!judged || (failure && failure->fault == Fault::compile_error)) return -1;
    return static_cast<double>(passed) + (failure ? 1 - wrong_share : 0);
  }
};

struct Rig;

/// Judges kernels. Any number of threads may call at once; they share back ends, ops and references.
class Oracle {
 public:
  explicit Oracle(Host host);
  ~Oracle();

  const Host& host() const;

  /// The same kernel, options and back end give the same verdict, but for `lightened_cases`. A kernel that
  /// does not compile is a failure. Throws Error: bad input for a header that cannot be run, environment for
  /// a missing GPU or compiler. Throws Stopped.
  Verdict verify(const KernelFile& kernel, const VerifyOptions& options);

  /// Runs only the case that a Failure names.
  Verdict replay(const KernelFile& kernel, std::string_view test, const VerifyOptions& options);

  /// Runs each of `variants`, a whole text for the file of `original`, on `cases` in order, up to its first
  /// failure. It is far cheaper than `replay` when given many variants at once, such as 100 or more, and a
  /// further case costs little beside compiling again. All are judged by the op of `original`. A pass here
  /// is no verdict: `verify` gives that. A block that takes some 30 times the steps of a naive kernel is
  /// taken to hang. The automatic back end is the CPU, unless `original` needs a GPU. Throws Error only for
  /// `original`, a case's text or the machine.
  std::vector<Screening> screen(const KernelFile& original, std::span<const std::string> variants,
                                std::span<const std::string> cases, const VerifyOptions& options);

  /// Up to `count` small and varied cases that the kernel takes, by dtype and then the cheapest first, from
  /// `options.seed`. It compiles and runs nothing.
  std::vector<std::string> telling_cases(const KernelFile& kernel, std::size_t count,
                                         const VerifyOptions& options);

  /// The costliest of the cases of a short verdict, in the first dtype. It compiles and runs nothing.
  std::string large_case(const KernelFile& kernel, const VerifyOptions& options);

  /// For a caller that runs and judges cases in its own way. `kernel` and this must outlive it.
  Rig rig(const KernelFile& kernel, const VerifyOptions& options);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace grite::kernels
