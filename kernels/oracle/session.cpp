#include "kernels/oracle/session.h"

#include <cstdlib>

#include "kernels/backend/turns.h"
#include "kernels/oracle/shrink.h"
#include "kernels/oracle/sweep.h"

namespace grite::kernels {
namespace {

/// The line of the compiler's first error in the kernel's own file, or 0.
int first_error_line(std::string_view text, const std::string& name) {
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::string rest(text.substr(at + name.size(), text.find('\n', at) - at - name.size()));
    if (!rest.empty() && rest.find("error") != std::string::npos) {
      return static_cast<int>(std::strtol(rest.c_str() + 1, nullptr, 10));
    }
  }
  return 0;
}

}  // namespace

Session::Session(const Harness& harness, Backend& backend, Problems& problems, const VerifyOptions& options,
                 const std::vector<Element>& dtypes)
    : verdict{.op = harness.op().name, .dtypes = dtypes, .backend = std::string(backend.name())},
      harness_(harness),
      problems_(problems),
      pace_(harness),
      options_(options),
      threads_(options.threads > 0 ? options.threads : core_count()),
      compiling_(std::async(std::launch::async, [&harness, &backend, dtypes] {
        return backend.compile(harness.kernel(), harness.signature(), dtypes);
      })) {}

void Session::prepare_while_compiling(std::span<const Case> cases) {
  if (threads_ == 1) return;
  sweep(cases.size(), threads_ - 1, [&](std::size_t i) {
    if (compiling_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) return false;
    problems_.get(harness_.op(), cases[i]);
    return true;
  });
}

Outcome Session::run_paced(Program& program, Case& test) {
  if (verdict.backend == "cpu") test = pace_.lighter(test).value_or(test);
  const auto start = std::chrono::steady_clock::now();
  Outcome outcome = run_trial(harness_, program, problems_, test, options_);
  pace_.record(test, std::chrono::steady_clock::now() - start);
  return outcome;
}

void Session::run(std::span<const Case> cases) {
  if (compiling_.valid()) {
    prepare_while_compiling(cases);
    try {
      program_ = compiling_.get();
      verdict.device = program_->device();
    } catch (const CompileError& error) {
      verdict.failure = {.fault = Fault::compile_error,
                         .message = error.what(),
                         .line = first_error_line(error.what(), harness_.kernel().code_name()),
                         .backend = verdict.backend};
    }
  }
  if (verdict.failure) return;
  std::vector<Case> tests(cases.begin(), cases.end());
  std::vector<Outcome> outcomes(cases.size());
  Turns turns(*program_);
  sweep(cases.size(), threads_, [&](std::size_t i) {
    Turns::Turn turn(turns, i);
    outcomes[i] = run_paced(turn, tests[i]);
    if (!outcomes[i].failure) turn.passed();
    return !outcomes[i].failure;
  });
  for (std::size_t i = 0; i < cases.size() && !verdict.failure; ++i) {
    const Outcome& outcome = outcomes[i];
    ++(outcome.counts || outcome.failure ? verdict.cases : verdict.uncounted_cases);
    verdict.unjudged_elements += outcome.unjudged;
    verdict.lightened_cases += tests[i].sizes == cases[i].sizes ? 0 : 1;
    if (outcome.failure) record_failure(tests[i], *outcome.failure);
  }
}

bool Session::reproduce(Case& test, Failure& failure) {
  // One of so many seeds in a row is also run after other values of its shape.
  constexpr int kSeeds = 3;
  if (failure.fault == Fault::hang || !program_->isolate()) return true;
  Case other = test;
  for (int i = 0; i < kSeeds; ++i, ++other.seed) {
    std::optional<Failure> again = run_trial(harness_, *program_, problems_, other, options_).failure;
    if (!again) continue;
    test = other;
    failure = std::move(*again);
    return true;
  }
  failure.message +=
      "\nThis case passes alone: the kernel keeps state from earlier cases, or is not repeatable";
  return false;
}

void Session::record_failure(Case test, Failure failure) {
  const std::string first_test = failure.test;
  if (options_.shrink && reproduce(test, failure)) {
    failure = shrink(harness_, test, failure, [&](const Case& other) {
      return run_trial(harness_, *program_, problems_, other, options_).failure;
    });
  }
  failure.first_test = first_test;
  failure.backend = verdict.backend;
  verdict.failure = std::move(failure);
}

}  // namespace grite::kernels
