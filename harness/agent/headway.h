#pragma once

#include <map>
#include <optional>
#include <string>

#include "harness/agent/plan.h"
#include "harness/judge/conventions.h"
#include "harness/judge/family.h"
#include "kernels/oracle/verify.h"

namespace grite::harness {

/// How far the attempts on a family's task have come. An edit that mends some of its kernels and breaks none
/// is kept, and the next attempt starts from it. The calls need the worktree at `root` reset to the task's
/// base, and leave the kept texts in it. They throw Interrupted.
class Headway {
 public:
  /// `start` has every file that the task may change. `report` is the task's.
  Headway(Family family, std::filesystem::path root, Texts start, std::string_view report,
          kernels::Oracle& oracle, const Plan& plan);

  const Texts& kept() const { return kept_; }
  /// The kernels that fail with them, and how.
  const std::map<std::string, std::string>& failing() const { return failing_; }

  /// Whether `texts` mend `kernel`, and meet no objection. If so they are kept.
  bool keep_if_mending(const Texts& texts, const std::string& kernel);
  /// Nothing if all the kernels pass with `texts`, which are then for the judge. Otherwise what is lacking.
  std::string weigh(const Texts& texts);

  /// The kept texts, once, if they are not those of the start.
  std::optional<Texts> take_gains();

 private:
  struct Outcome {
    std::string objection;
    std::map<std::string, std::string> failing;
  };
  Outcome try_out(const Texts& texts);
  void keep(const Texts& texts, Outcome outcome);
  /// Empty for a pass.
  std::string fault_of(const kernels::KernelFile& kernel);

  Family family_;
  std::filesystem::path root_;
  kernels::Oracle& oracle_;
  kernels::VerifyOptions options_;
  Texts kept_;
  bool has_gains_ = false;
  std::map<std::string, std::string> failing_;
};

}  // namespace grite::harness
