#include "kernels/oracle/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "kernels/cpu/cpu_backend.h"
#include "kernels/format/source_text.h"
#include "kernels/gpu/gpu_backend.h"
#include "kernels/ops/strategies.h"
#include "kernels/oracle/rig.h"
#include "kernels/oracle/screen.h"
#include "kernels/oracle/session.h"
#include "kernels/python/python_backend.h"

namespace grite::kernels {
namespace {

/// How many cases there are by default, and what each may cost on average, in the units of Harness::cost.
struct Effort {
  std::size_t cases;
  std::uint64_t cost_per_case;
};

constexpr Effort kCpuEffort{100, 100'000};
constexpr Effort kGpuEffort{200, 400'000};
/// For the CPU's checks beside a GPU.
constexpr Effort kSideEffort{48, 40'000};
constexpr std::uint64_t kMostSideCost = 400'000;
constexpr std::size_t kMostCases = 100'000;

CasePlan plan_for(const Harness& harness, const Effort& effort, std::uint64_t seed) {
  return {.dtypes = harness.kernel().dtypes,
          .landmarks = harness.landmarks(),
          .allows = [&](Sizes sizes) { return harness.allows(sizes); },
          .cost = [&](Sizes sizes) { return harness.cost(sizes); },
          .budget = effort.cases * effort.cost_per_case,
          .seed = seed,
          .count = effort.cases};
}

Effort effort_on(std::string_view backend, std::optional<std::size_t> cases) {
  const Effort usual = backend == "gpu" ? kGpuEffort : kCpuEffort;
  return {cases.value_or(usual.cases), usual.cost_per_case};
}

std::vector<Case> plan(const Harness& harness, const Effort& effort, std::uint64_t seed,
                       std::string_view strategy = kOwnStrategy) {
  const KernelFile& kernel = harness.kernel();
  try {
    return strategy_cases(harness.op(), plan_for(harness, effort, seed), strategy);
  } catch (const Error& error) {
    if (kernel.requirements.empty()) throw;
    throw error_at(kernel.name, kernel.requirements[0].line, error.what(), error.hint());
  }
}

/// Runs the plan, and then a cheap case more for each that did not count.
void run_plan(const Harness& harness, Session& session, const Effort& effort, std::uint64_t seed) {
  const Verdict& verdict = session.verdict;
  session.run(plan(harness, effort, seed));
  if (verdict.failure || verdict.cases >= effort.cases) return;
  const std::size_t spare_count = (4 * (effort.cases - verdict.cases)) + 16;
  const std::vector<Case> spares = plan(harness, {spare_count, effort.cost_per_case / 4}, ~seed);
  for (std::span left(spares); !left.empty() && !verdict.failure && verdict.cases < effort.cases;) {
    const std::size_t batch = std::min(left.size(), effort.cases - verdict.cases);
    session.run(left.first(batch));
    left = left.subspan(batch);
  }
}

/// A published strategy draws its cases once, whether they count or not.
void run_published(const Harness& harness, Session& session, const Effort& effort,
                   const VerifyOptions& options) {
  const std::vector<Case> cases = plan(harness, effort, options.seed, options.strategy);
  if (cases.empty()) {
    throw error_at(harness.kernel().name, 0,
                   fmt::format("it does not take the one dtype of the strategy {}", options.strategy),
                   "add that to its `dtypes:` line, or choose another strategy");
  }
  session.verdict.dtypes.clear();
  for (const Element dtype : harness.kernel().dtypes) {
    if (std::ranges::count(cases, dtype, &Case::dtype) > 0) session.verdict.dtypes.push_back(dtype);
  }
  session.run(cases);
}

/// Whether only the CPU is sure to see it, while a GPU shows at most its effects.
bool is_root_cause(Fault fault) {
  return fault == Fault::race || fault == Fault::out_of_bounds || fault == Fault::misaligned ||
         fault == Fault::hang;
}

void add_side_checks(Verdict& verdict, std::future<Verdict>& side) {
  std::string obstacle = "the host compiler does not take the kernel";
  try {
    const Verdict cpu = side.get();
    if (!cpu.failure || cpu.failure->fault != Fault::compile_error) {
      verdict.cpu_cases = cpu.cases + cpu.uncounted_cases;
      const bool compiled = !verdict.failure || verdict.failure->fault != Fault::compile_error;
      if (cpu.failure && compiled && (!verdict.failure || is_root_cause(cpu.failure->fault))) {
        verdict.failure = cpu.failure;
      }
      if (verdict.cpu_cases > 0) verdict.unchecked = {"races and stray reads at large shapes"};
      return;
    }
  } catch (const Error& error) {
    obstacle = error.what();
  }
  verdict.unchecked.push_back("the CPU's checks for races and bounds were skipped: " + obstacle);
}

void state_limits(const Harness& harness, Verdict& verdict) {
  if (verdict.lightened_cases > 0) {
    verdict.unchecked.push_back(
        fmt::format("many long rows at once: the kernel is slow here, so {} of the cases got fewer",
                    verdict.lightened_cases));
  }
  for (const Requirement& requirement : harness.kernel().requirements) {
    verdict.requirements.push_back(requirement.text);
    verdict.unchecked.push_back(fmt::format("shapes that `requires: {}` rules out", requirement.text));
  }
}

}  // namespace

void check_case_count(std::optional<std::size_t> cases) {
  if (cases && (*cases == 0 || *cases > kMostCases)) {
    throw Error(Exit::bad_input, fmt::format("a verdict takes from 1 to {} cases", kMostCases),
                "try --cases 200");
  }
}

CasePlan Rig::plan(std::optional<std::size_t> cases, std::uint64_t seed) const {
  return plan_for(harness, effort_on(backend.name(), cases), seed);
}

struct Oracle::State {
  Host host;
  Problems problems;
  std::mutex mutex;
  std::optional<bool> has_gpu;
  std::unique_ptr<Backend> cpu;
  std::unique_ptr<Backend> gpu;
  std::map<GpuAccess, std::unique_ptr<Backend>> python;

  Backend& backend(BackendChoice choice) {
    const std::scoped_lock lock(mutex);
    if (choice == BackendChoice::automatic && !has_gpu) has_gpu = gpu_present(host);
    const bool wants_gpu =
        choice == BackendChoice::automatic ? has_gpu == true : choice == BackendChoice::gpu;
    std::unique_ptr<Backend>& chosen = wants_gpu ? gpu : cpu;
    if (!chosen) chosen = wants_gpu ? make_gpu_backend(host) : make_cpu_backend(host);
    return *chosen;
  }

  Backend& backend_for(const KernelFile& kernel, BackendChoice choice) {
    if (!kernel.python) return backend(choice);
    const std::scoped_lock lock(mutex);
    const GpuAccess access = choice == BackendChoice::automatic ? GpuAccess::allowed
                             : choice == BackendChoice::gpu     ? GpuAccess::required
                                                                : GpuAccess::hidden;
    if (!python[access]) python[access] = make_python_backend(host, access);
    return *python[access];
  }

  Harness harness_for(const KernelFile& kernel, const VerifyOptions& options) const {
    if (options.op.empty() && kernel.op.empty()) {
      const char* mark = kernel.python ? "#" : "//";
      throw error_at(
          kernel.name, 1, fmt::format("no `{} op:` line says what the kernel computes", mark),
          fmt::format("add one, such as `{} op: softmax`, or pass --op; `grite kernel ops` lists the ops",
                      mark));
    }
    return {kernel, load_op_of(kernel, options.op, host)};
  }

  using Schedule = std::function<void(Session&)>;

  /// Runs `main` on the chosen back end and, if that is a GPU by default, `side` on the CPU meanwhile.
  Verdict judge(const Harness& harness, const VerifyOptions& options, const std::vector<Element>& dtypes,
                const Schedule& main, const Schedule& side) {
    const auto run_on = [&](Backend& where, const Schedule& schedule) {
      Session session(harness, where, problems, options, dtypes);
      schedule(session);
      if (session.verdict.device.empty()) session.verdict.device = where.device();
      session.verdict.unchecked = where.blind_spots();
      return std::move(session.verdict);
    };
    Backend& chosen = backend_for(harness.kernel(), options.backend);
    std::future<Verdict> beside;
    if (options.backend == BackendChoice::automatic && chosen.name() == "gpu") {
      beside = std::async(std::launch::async, [&] { return run_on(backend(BackendChoice::cpu), side); });
    }
    Verdict verdict = run_on(chosen, main);
    if (beside.valid()) add_side_checks(verdict, beside);
    state_limits(harness, verdict);
    return verdict;
  }
};

Oracle::Oracle(Host host) : state_(std::make_unique<State>()) {
  state_->host = std::move(host);
}

Oracle::~Oracle() = default;

const Host& Oracle::host() const {
  return state_->host;
}

Verdict Oracle::verify(const KernelFile& kernel, const VerifyOptions& options) {
  check_case_count(options.cases);
  const bool is_published = !options.strategy.empty() && options.strategy != kOwnStrategy;
  const Harness harness = state_->harness_for(kernel, options);
  const auto all_cases = [&](Session& session) {
    const Effort effort = effort_on(session.verdict.backend, options.cases);
    if (is_published) return run_published(harness, session, effort, options);
    run_plan(harness, session, effort, options.seed);
  };
  const auto small_cases = [&](Session& session) {
    std::vector<Case> cases =
        plan(harness, kSideEffort, options.seed, is_published ? options.strategy : kOwnStrategy);
    const std::uint64_t most = std::max(kMostSideCost, cases.empty() ? 0 : harness.cost(cases[0].sizes));
    std::erase_if(cases, [&](const Case& test) { return harness.cost(test.sizes) > most; });
    session.run(cases);
  };
  Verdict verdict = state_->judge(harness, options, kernel.dtypes, all_cases, small_cases);
  if (!verdict.failure && verdict.cases == 0) {
    throw error_at(kernel.name, 0, "an output of zeros would pass every case, so there is no verdict",
                   is_published ? "try more cases, or another strategy"
                                : "allow more shapes in `requires:`, or check the op's reference");
  }
  if (is_published) verdict.unchecked.push_back("shapes and values outside the strategy " + options.strategy);
  return verdict;
}

Verdict Oracle::replay(const KernelFile& kernel, std::string_view test, const VerifyOptions& options) {
  const Harness harness = state_->harness_for(kernel, options);
  const Case only = parse_case(harness.op(), test);
  if (std::ranges::count(kernel.dtypes, only.dtype) == 0 || !harness.allows(only.sizes)) {
    throw error_at(kernel.name, 0, fmt::format("its `dtypes:` or `requires:` rule out the case {}", test),
                   "`grite kernel verify` finds a case that the kernel takes");
  }
  VerifyOptions unshrunk = options;
  unshrunk.shrink = false;
  const auto run_it = [&](Session& session) { session.run({&only, 1}); };
  Verdict verdict = state_->judge(harness, unshrunk, kernel.dtypes, run_it, run_it);
  verdict.dtypes = {only.dtype};
  verdict.unchecked.emplace_back("every other case");
  return verdict;
}

Rig Oracle::rig(const KernelFile& kernel, const VerifyOptions& options) {
  return {state_->harness_for(kernel, options), state_->backend_for(kernel, options.backend),
          state_->problems};
}

std::vector<Screening> Oracle::screen(const KernelFile& original, std::span<const std::string> variants,
                                      std::span<const std::string> cases, const VerifyOptions& options) {
  const Harness harness = state_->harness_for(original, options);
  std::vector<Case> tests;
  tests.reserve(cases.size());
  for (const std::string& text : cases) tests.push_back(parse_case(harness.op(), text));
  const auto screen_on = [&](BackendChoice choice) {
    return screen_variants(harness, state_->backend_for(original, choice), state_->problems, variants, tests,
                           options);
  };
  if (options.backend != BackendChoice::automatic || original.python) return screen_on(options.backend);
  try {
    return screen_on(BackendChoice::cpu);
  } catch (const Error& error) {
    if (error.exit() != Exit::environment || state_->backend(options.backend).name() != "gpu") throw;
  }
  return screen_on(BackendChoice::gpu);
}

std::vector<std::string> Oracle::telling_cases(const KernelFile& kernel, std::size_t count,
                                               const VerifyOptions& options) {
  const Harness harness = state_->harness_for(kernel, options);
  std::vector<Case> cases =
      plan(harness, {count + (count / 4) + 4, kSideEffort.cost_per_case / 4}, options.seed);
  cases.resize(std::min(cases.size(), count));
  // Each further dtype is a further compile, which only the variants that get so far should cost.
  std::ranges::stable_sort(cases, {}, &Case::dtype);
  std::vector<std::string> texts;
  texts.reserve(cases.size());
  for (const Case& test : cases) texts.push_back(format_case(harness.op(), test));
  return texts;
}

std::string Oracle::large_case(const KernelFile& kernel, const VerifyOptions& options) {
  const Harness harness = state_->harness_for(kernel, options);
  Case test = std::ranges::max(plan(harness, kSideEffort, options.seed), {},
                               [&](const Case& one) { return harness.cost(one.sizes); });
  test.dtype = kernel.dtypes.front();
  return format_case(harness.op(), test);
}

}  // namespace grite::kernels
