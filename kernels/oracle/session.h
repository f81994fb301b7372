#pragma once

#include <future>
#include <memory>
#include <vector>

#include "kernels/oracle/pace.h"
#include "kernels/oracle/trial.h"

namespace grite::kernels {

/// One kernel on one back end. It compiles in the background from the start. One thread uses it.
class Session {
 public:
  Session(const Harness& harness, Backend& backend, Problems& problems, const VerifyOptions& options,
          const std::vector<Element>& dtypes);

  /// Adds `cases` to the verdict, up to the first that fails.
  void run(std::span<const Case> cases);

  Verdict verdict;

 private:
  void prepare_while_compiling(std::span<const Case> cases);
  /// May replace `test` by a lighter one.
  Outcome run_paced(Program& program, Case& test);
  /// Finds the failure again from the kernel's first state, so that it replays. It may take other values.
  bool reproduce(Case& test, Failure& failure);
  void record_failure(Case test, Failure failure);

  const Harness& harness_;
  Problems& problems_;
  Pace pace_;
  const VerifyOptions& options_;
  unsigned threads_;
  std::future<std::unique_ptr<Program>> compiling_;
  std::unique_ptr<Program> program_;
};

}  // namespace grite::kernels
