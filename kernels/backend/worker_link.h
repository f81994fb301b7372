#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "grite/os/fd.h"
#include "kernels/backend/backend.h"

namespace grite::kernels {

/// An Execution as a worker sees it. The views are into shared memory, and last until the job is answered.
struct Job {
  Element dtype = Element::f32;
  std::span<const std::int32_t> dims;
  /// The worker leaves its results here.
  std::vector<std::span<std::byte>> buffers;
  std::span<const Geometry> launches;
  std::uint64_t seed = 0;
  bool track_races = true;
  std::uint64_t work = 0;
  std::string_view note;
  /// The job before was its rehearsal.
  bool keep_variables = false;
};

/// A worker's line to its WorkerPool:
///
///     WorkerLink link;  // first of all
///     ... load and confine ...
///     while (std::optional<Job> job = link.next()) { ...; link.finish(); }
///
/// Once made, it uses only read, write, mmap, munmap and exit_group, besides the heap.
class WorkerLink {
 public:
  /// Takes over the standard streams, and leaves /dev/null in their place. Exits if no pool started this
  /// process.
  WorkerLink();

  /// The first call says that the worker is ready. Nothing once the pool has gone.
  std::optional<Job> next();
  /// Answers the job. The worker goes on serving, so with a trap it must be unharmed.
  void finish(const std::optional<Trap>& trap = std::nullopt) const;

  // These two answer and end the process. They may be called in a signal handler.
  [[noreturn]] void trap(Fault fault, std::string_view message, int line = 0) const;
  /// The judge throws Error (environment). It may come before the first `next`.
  [[noreturn]] void fail(std::string_view message, std::string_view hint = {}) const;

 private:
  Fd line_;
  Fd memory_;
  std::span<std::byte> mapped_;
  bool ready_ = false;
};

}  // namespace grite::kernels
