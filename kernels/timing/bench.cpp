#include "kernels/timing/bench.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/format/source_text.h"
#include "kernels/oracle/sweep.h"
#include "kernels/timing/heat.h"
#include "kernels/timing/large_shape.h"

namespace grite::kernels {
namespace {

void compile_entrant(gpu::GpuLink& link, const Harness& harness, Element dtype, Entrant& entrant) {
  const gpu::Target target = link.target();
  try {
    entrant.code = gpu::compile_as_written(link.host(), target, harness.kernel(), harness.signature(), dtype);
  } catch (const CompileError&) {
    entrant.timing->as_written = false;
    entrant.code = gpu::compile_cubin(link.host(), target, harness.kernel(), harness.signature(), dtype);
  }
}

/// Throws CompileError, or Error (bad input) if the kernel does not take the case.
void prepare_entrant(gpu::GpuLink& link, const Harness& harness, const Case& test, Entrant& entrant) {
  const KernelFile& kernel = harness.kernel();
  if (std::ranges::count(kernel.dtypes, test.dtype) == 0 || !harness.allows(test.sizes))
    throw Error(Exit::bad_input, "its `dtypes:` or `requires:` rule the case out");
  entrant.launches = harness.geometry(test);
  for (const Geometry& launch : entrant.launches) {
    if (std::ranges::count(launch.grid, 0U) + std::ranges::count(launch.block, 0U) > 0)
      throw Error(Exit::bad_input, "a launch has no threads");
  }
  for (const Scratch& scratch : kernel.scratch)
    entrant.scratch_bytes.push_back(harness.length(scratch, test) *
                                    size_of(scratch.element.value_or(test.dtype)));
  compile_entrant(link, harness, test.dtype, entrant);
}

void summarise(Timetable& result) {
  for (Timing& timing : result.timings) {
    if (!timing.fault.empty()) continue;
    timing.microseconds = estimate_median(timing.samples);
    const double seconds = timing.microseconds.median * 1e-6;
    timing.bandwidth_share = result.bytes / seconds / result.peaks.bytes_per_second;
    timing.arithmetic_share = result.flops / seconds / result.peaks.flops_per_second;
  }
}

}  // namespace

struct Bench::State {
  explicit State(const Host& host) : link(host, "time kernels on a machine that has one") {}

  gpu::GpuLink link;
  /// The op of the last call, and what follows from it.
  std::shared_ptr<const Op> op;
  std::vector<std::size_t> rows;
  std::map<std::string, Workload> workloads;

  void use_op(std::shared_ptr<const Op> next) {
    if (op && op->digest == next->digest && op->name == next->name) return;
    workloads.clear();
    rows = row_dims(*next);
    op = std::move(next);
  }

  const Workload& workload_for(const Case& test, std::uint32_t rounds) {
    const std::string key = fmt::format("{} {}", format_case(*op, test), rounds);
    constexpr std::size_t kMostKept = 8;
    if (workloads.size() >= kMostKept && !workloads.contains(key)) workloads.clear();
    return workloads.try_emplace(key, *op, test, rows, rounds).first->second;
  }

  /// A trap does not say whose it is, so each then runs alone, and the rest meet again.
  void run_heats(const Workload& workload, std::vector<Entrant> entrants, const TimingOptions& options,
                 Peaks& peaks) {
    const auto is_out = [](const Entrant& entrant) { return !entrant.timing->fault.empty(); };
    const auto is_off = [&, first = entrants[0]] { return options.first_is_baseline && is_out(first); };
    const auto heat = [&](std::span<const Entrant> field, const TimingEffort& effort) {
      std::optional<Trap> trap = run_heat(link, *op, workload, field, effort, peaks);
      for (const Entrant& entrant : field) {
        Timing& timing = *entrant.timing;
        if (trap || options.time_wrong_results || timing.wrong.empty()) continue;
        timing.fault = timing.wrong;
        timing.samples.clear();
      }
      return trap;
    };
    std::erase_if(entrants, is_out);
    if (is_off() || entrants.empty()) return;
    std::optional<Trap> trap = heat(entrants, options.effort);
    if (trap && entrants.size() > 1) {
      const TimingEffort once{.least_rounds = 1, .most_rounds = 1, .checked_elements = 0};
      for (const Entrant& entrant : entrants) {
        if (const auto own = heat({&entrant, 1}, once)) entrant.timing->fault = own->message;
        if (is_off()) return;
      }
      std::erase_if(entrants, is_out);
      if (entrants.empty()) return;
      trap = heat(entrants, options.effort);
    }
    if (!trap) return;
    for (const Entrant& entrant : entrants) entrant.timing->fault = trap->message;
  }

  Timetable measure_at(std::span<const KernelFile* const> kernels, const Case& test,
                       const TimingOptions& options) {
    Timetable result{.op = op->name, .device = link.card().name.data(), .dtype = test.dtype};
    result.timings.resize(kernels.size());
    std::vector<Entrant> entrants(kernels.size());
    sweep(kernels.size(), options.threads > 0 ? options.threads : core_count(), [&](std::size_t i) {
      entrants[i] = {kernels[i], &result.timings[i]};
      try {
        prepare_entrant(link, Harness(*kernels[i], op), test, entrants[i]);
      } catch (const CompileError& error) {
        result.timings[i].fault = error.what();
      } catch (const Error& error) {
        if (error.exit() != Exit::bad_input) throw;
        result.timings[i].fault = error.what();
      }
      return true;
    });
    const Workload& workload = workload_for(test, options.effort.most_rounds);
    result.bytes = workload.bytes();
    result.flops = workload.flops();
    run_heats(workload, std::move(entrants), options, result.peaks);
    return result;
  }
};

Bench::Bench(const Host& host) : state_(std::make_unique<State>(host)) {}

Bench::~Bench() = default;

void Bench::compile_ahead(const Harness& harness, Element dtype) {
  Timing timing;
  Entrant entrant{&harness.kernel(), &timing};
  try {
    compile_entrant(state_->link, harness, dtype, entrant);
  } catch (const CompileError&) {
    return;
  }
}

Timetable Bench::measure(std::span<const KernelFile* const> kernels, const TimingOptions& options) {
  const KernelFile& first = *kernels.front();
  state_->use_op(
      load_op(options.op.empty() ? first.op : options.op, first.path.parent_path(), state_->link.host()));
  const Harness harness(first, state_->op);
  std::string fault;
  for (const Shape& shape :
       options.sizes.empty() ? large_shapes(harness, state_->rows) : std::vector<Shape>{options.sizes}) {
    const Case test{options.dtype.value_or(first.dtypes.at(0)), shape, "normal", options.seed};
    Timetable result = state_->measure_at(kernels, test, options);
    result.shape = harness.describe(shape);
    if (result.timings[0].fault.empty() || !options.first_is_baseline) {
      summarise(result);
      return result;
    }
    fault = fmt::format("it cannot be timed: at {}, {}", result.shape, result.timings[0].fault);
  }
  throw error_at(first.name, 0, fault, "see what `grite kernel verify` says of it");
}

}  // namespace grite::kernels
