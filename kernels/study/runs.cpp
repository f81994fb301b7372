#include "kernels/study/runs.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "kernels/oracle/rig.h"
#include "kernels/oracle/sweep.h"

namespace grite::kernels {
namespace {

constexpr std::size_t kPublishedCasesOnCpu = 24;
constexpr std::size_t kPublishedCases = 48;
/// A Python kernel on a GPU has a context of its own, which takes memory there.
constexpr unsigned kMostRunsAtOnce = 16;
/// A JIT compiler can then work on two shapes at once.
constexpr unsigned kPythonCasesAtOnce = 2;

/// One kernel's part of a study. Its dtypes run apart, and may do so at once.
class KernelJob {
 public:
  KernelJob(Oracle& oracle, const Assignment& assignment, const RunSettings& settings)
      : oracle_(oracle), assignment_(assignment), settings_(settings) {}

  /// Reads the kernel and draws its cases. Returns the dtypes to run, which are none after an obstacle.
  std::vector<Element> prepare() {
    std::vector<Element> dtypes;
    attempt([&] {
      kernel_ = settings_.read(assignment_.file);
      rig_.emplace(oracle_.rig(kernel_, settings_.options));
      runs_.op = rig_->harness.op().name;
      runs_.backend = rig_->backend.name();
      for (const Draw& draw : assignment_.draws) add_cases(draw);
      dtypes = kernel_.dtypes;
      if (slots_.empty()) dtypes.resize(1);
    });
    pending_ = dtypes.size();
    return dtypes;
  }

  /// Returns whether it was the last dtype to end.
  bool run(Element dtype) {
    attempt([&] { run_dtype(dtype); });
    const std::scoped_lock lock(mutex_);
    return --pending_ == 0;
  }

  /// Once every dtype has run.
  void conclude() {
    if (runs_.obstacle) return;
    for (Slot& slot : slots_) {
      if (runs_.left_out.contains(slot.test.dtype)) continue;
      runs_.cases[*slot.draw].push_back(
          {format_case(rig_->harness.op(), slot.test), slot.test.dtype, slot.measured});
    }
    attempt([&] {
      if (runs_.device.empty()) runs_.device = rig_->backend.device();
      if (!assignment_.wants_verdicts) return;
      VerifyOptions options = settings_.options;
      options.threads = 2;
      runs_.verdict = oracle_.verify(kernel_, options);
    });
  }

  KernelRuns take() { return std::move(runs_); }

 private:
  struct Slot {
    const Draw* draw;
    Case test;
    Measurement measured;
  };

  void attempt(const std::function<void()>& step) {
    std::optional<Error> obstacle;
    try {
      if (settings_.options.is_stopped()) throw Stopped();
      step();
    } catch (const Error& error) {
      obstacle = error;
    } catch (const Stopped&) {
      obstacle = Error(Exit::environment, "the time ran out", "raise --timeout, or lower --cases");
    }
    const std::scoped_lock lock(mutex_);
    if (!runs_.obstacle) runs_.obstacle = std::move(obstacle);
  }

  void add_cases(const Draw& draw) {
    std::optional<std::size_t> count = settings_.options.cases;
    if (!count && draw.strategy != kOwnStrategy)
      count = runs_.backend == "cpu" ? kPublishedCasesOnCpu : kPublishedCases;
    for (Case& test :
         strategy_cases(rig_->harness.op(), rig_->plan(count, draw.seed), draw.strategy, assignment_.sizes))
      slots_.push_back({&draw, std::move(test)});
  }

  /// Sets `measured`, or returns why there is nothing to measure.
  std::optional<Failure> run_case(Program& program, const Case& test, Scrutiny scrutiny,
                                  Measurement& measured) {
    const std::shared_ptr<const Problem> problem = rig_->problems.get(rig_->harness.op(), test);
    Observation seen = observe(rig_->harness, program, *problem, test, scrutiny, settings_.options);
    if (seen.fault) {
      seen.fault->test = format_case(rig_->harness.op(), test);
    } else {
      measured = measure_outputs(seen, *problem);
    }
    return std::move(seen.fault);
  }

  /// Stops at the first fault, since a hang or a crash costs seconds each time.
  std::optional<Failure> run_until_fault(Element dtype) {
    const bool has_benchmark = assignment_.wants_verdicts && dtype == kernel_.dtypes.front();
    if (has_benchmark) runs_.passes_allclose = false;
    const auto program = rig_->backend.compile(kernel_, rig_->harness.signature(), {dtype});
    if (dtype == kernel_.dtypes.front()) runs_.device = program->device();
    if (has_benchmark) {
      const Case test = benchmark_case(rig_->harness.op(), rig_->plan(1, settings_.options.seed));
      Measurement measured;
      runs_.passes_allclose = !run_case(*program, test, Scrutiny::plain, measured) && measured.is_close;
    }
    std::vector<std::optional<Failure>> faults(slots_.size());
    const std::size_t first =
        sweep(slots_.size(), kernel_.python ? kPythonCasesAtOnce : 1, [&](std::size_t i) {
          Slot& slot = slots_[i];
          if (slot.test.dtype == dtype)
            faults[i] = run_case(*program, slot.test, Scrutiny::full, slot.measured);
          return !faults[i];
        });
    return first < faults.size() ? faults[first] : std::nullopt;
  }

  void run_dtype(Element dtype) {
    std::optional<Failure> fault;
    try {
      fault = run_until_fault(dtype);
    } catch (const CompileError& error) {
      fault = {.fault = Fault::compile_error, .message = error.what()};
    }
    if (!fault || slots_.empty()) return;
    fault->backend = runs_.backend;
    const std::scoped_lock lock(mutex_);
    runs_.left_out.emplace(dtype, std::move(*fault));
  }

  Oracle& oracle_;
  const Assignment& assignment_;
  const RunSettings& settings_;
  KernelFile kernel_;
  std::optional<Rig> rig_;
  /// Each is written by the one thread that runs it.
  std::vector<Slot> slots_;
  std::mutex mutex_;
  std::size_t pending_ = 0;
  KernelRuns runs_;
};

}  // namespace

std::vector<KernelRuns> run_assignments(Oracle& oracle, std::span<const Assignment> assignments,
                                        const RunSettings& settings) {
  check_case_count(settings.options.cases);
  const unsigned threads = std::min(core_count(), kMostRunsAtOnce);
  std::deque<KernelJob> jobs;
  for (const Assignment& assignment : assignments) jobs.emplace_back(oracle, assignment, settings);
  std::vector<std::vector<Element>> dtypes(jobs.size());
  sweep(jobs.size(), threads, [&](std::size_t i) {
    dtypes[i] = jobs[i].prepare();
    return true;
  });

  std::vector<std::pair<KernelJob*, Element>> units;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    for (const Element dtype : dtypes[i]) units.emplace_back(&jobs[i], dtype);
  }
  std::mutex reporting;
  auto done = static_cast<std::size_t>(std::ranges::count(dtypes, std::vector<Element>()));
  sweep(units.size(), threads, [&](std::size_t i) {
    const auto [job, dtype] = units[i];
    if (!job->run(dtype)) return true;
    job->conclude();
    const std::scoped_lock lock(reporting);
    if (settings.progress) settings.progress(++done);
    return true;
  });

  std::vector<KernelRuns> all;
  all.reserve(jobs.size());
  for (KernelJob& job : jobs) all.push_back(job.take());
  return all;
}

}  // namespace grite::kernels
