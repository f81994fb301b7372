#include "kernels/oracle/screen.h"

#include <algorithm>
#include <deque>
#include <set>

#include "grite/base/error.h"
#include "kernels/oracle/sweep.h"

namespace grite::kernels {
namespace {

/// Larger batches spread the compiler's start more thinly, and make a stop wait longer.
constexpr std::size_t kLargestBatch = 160;
constexpr std::size_t kSmallestBatch = 32;
/// A variant's launch may cost this many times the original's, and this much in any case.
constexpr std::uint64_t kMostCostFactor = 64;
constexpr std::uint64_t kHarmlessCost = 4'000'000;

/// A variant that has not failed yet.
struct Variant {
  Variant(KernelFile file, const Harness& original, Screening& outcome)
      : kernel(std::move(file)), harness(kernel, original.shared_op()), result(outcome) {}

  KernelFile kernel;
  Harness harness;
  Screening& result;
  std::map<Element, std::unique_ptr<Program>> programs;
};

void reject(Screening& result, Failure failure) {
  const std::optional<WrongElement>& element = failure.element;
  result.wrong_share =
      element ? static_cast<double>(element->wrong) / static_cast<double>(element->total) : 1;
  result.failure = std::move(failure);
  result.judged = true;
}

void refuse(Screening& result, std::string message) {
  reject(result, {.fault = Fault::compile_error, .message = std::move(message)});
}

/// One batch of variants, which go through the cases side by side. A dtype is compiled when a case needs it.
class VariantBatch {
 public:
  VariantBatch(const Harness& original, Backend& backend, Problems& problems, const VerifyOptions& options)
      : original_(original), backend_(backend), problems_(problems), options_(options) {}

  void enter(const std::string& text, Screening& result) {
    try {
      variants_.emplace_back(with_editable_text(original_.kernel(), text), original_, result);
    } catch (const Error& error) {
      refuse(result, error.what());
    }
  }

  void run(std::span<const Case> cases) {
    std::set<Element> compiled;
    for (const Case& test : cases) {
      if (options_.is_stopped()) throw Stopped();
      for (Variant* variant : remaining()) admit(*variant, test);
      if (remaining().empty()) return;
      if (compiled.insert(test.dtype).second) compile(test.dtype);
      for (Variant* variant : remaining()) try_case(*variant, test);
    }
    for (Variant* variant : remaining()) variant->result.judged = true;
  }

 private:
  std::vector<Variant*> remaining() {
    std::vector<Variant*> left;
    for (Variant& variant : variants_) {
      if (!variant.result.judged) left.push_back(&variant);
    }
    return left;
  }

  void admit(Variant& variant, const Case& test) const {
    if (std::ranges::count(variant.kernel.dtypes, test.dtype) == 0 || !variant.harness.allows(test.sizes)) {
      refuse(variant.result,
             "its `dtypes:` or `requires:` rule out the case " + format_case(original_.op(), test));
    } else if (variant.harness.cost(test.sizes) / kMostCostFactor >
               std::max(original_.cost(test.sizes), kHarmlessCost / kMostCostFactor)) {
      reject(variant.result, {.fault = Fault::hang,
                              .message = "it launches far more threads than the original",
                              .test = format_case(original_.op(), test)});
    }
  }

  bool original_compiles(Element dtype) const {
    try {
      backend_.compile(original_.kernel(), original_.signature(), {dtype});
      return true;
    } catch (const CompileError&) {
      return false;
    }
  }

  void compile(Element dtype) {
    const std::vector<Variant*> left = remaining();
    std::vector<BatchMember> members{{&original_.kernel(), &original_.signature()}};
    for (const Variant* variant : left) members.push_back({&variant->kernel, &variant->harness.signature()});
    std::vector<BatchResult> built = backend_.compile_batch(members, dtype);
    // Where the original compiles only by itself, a batch's errors say nothing of its variants.
    const bool trusts_errors = built[0].program || !original_compiles(dtype);
    for (std::size_t i = 0; i < left.size(); ++i) {
      auto& [program, error] = built[i + 1];
      if (trusts_errors && !error.empty()) refuse(left[i]->result, std::move(error));
      left[i]->programs[dtype] = std::move(program);
    }
  }

  void try_case(Variant& variant, const Case& test) {
    std::unique_ptr<Program>& program = variant.programs[test.dtype];
    std::unique_ptr<Program> alone;
    try {
      if (options_.is_stopped()) throw Stopped();
      if (!program) alone = backend_.compile(variant.kernel, variant.harness.signature(), {test.dtype});
      Outcome outcome = run_trial(variant.harness, program ? *program : *alone, problems_, test, options_);
      if (!outcome.failure) {
        ++variant.result.passed;
        if (alone) program = std::move(alone);
        return;
      }
      outcome.failure->backend = backend_.name();
      outcome.failure->first_test = outcome.failure->test;
      reject(variant.result, std::move(*outcome.failure));
    } catch (const CompileError& error) {
      refuse(variant.result, error.what());
    } catch (const Error& error) {
      if (error.exit() == Exit::environment) run_original(test);
      refuse(variant.result, error.what());
    }
    variant.programs.clear();
  }

  /// Throws if it is the machine that fails, or the original that needs another back end.
  void run_original(const Case& test) const {
    try {
      const auto program = backend_.compile(original_.kernel(), original_.signature(), {test.dtype});
      run_trial(original_, *program, problems_, test, options_);
    } catch (const CompileError&) {
      return;
    } catch (const Error& error) {
      if (error.exit() == Exit::environment) throw;
    }
  }

  const Harness& original_;
  Backend& backend_;
  Problems& problems_;
  const VerifyOptions& options_;
  std::deque<Variant> variants_;
};

}  // namespace

std::vector<Screening> screen_variants(const Harness& original, Backend& backend, Problems& problems,
                                       std::span<const std::string> variants, std::span<const Case> cases,
                                       const VerifyOptions& options) {
  const unsigned threads = options.threads > 0 ? options.threads : core_count();
  const std::size_t count = variants.size();
  // On a GPU each variant is a process of its own, so few are kept at once.
  const std::size_t batches = backend.name() == "gpu"
                                  ? count
                                  : std::max((count + kLargestBatch - 1) / kLargestBatch,
                                             std::min<std::size_t>(threads, count / kSmallestBatch));
  std::vector<Screening> results(count);
  sweep(batches, threads, [&](std::size_t index) {
    VariantBatch batch(original, backend, problems, options);
    for (std::size_t i = index * count / batches; i < (index + 1) * count / batches; ++i)
      batch.enter(variants[i], results[i]);
    try {
      batch.run(cases);
      return true;
    } catch (const Stopped&) {
      return false;
    }
  });
  return results;
}

}  // namespace grite::kernels
