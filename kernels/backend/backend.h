#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "grite/base/time.h"
#include "grite/os/environment.h"
#include "kernels/format/kernel_file.h"

namespace grite::kernels {

enum class Fault : std::uint8_t {
  mismatch,
  out_of_bounds,
  unwritten_output,
  input_modified,
  race,
  misaligned,
  hang,
  compile_error,
};

/// `out_of_bounds`
std::string_view name_of(Fault fault);

/// The names that a launch's arguments may use. A dim is an `int`; a buffer is a pointer to non-const.
struct Signature {
  struct Pointer {
    std::string name;
    /// Absent: `scalar_t`.
    std::optional<Element> element;
  };
  struct Layout {
    bool is_output = false;
    std::vector<Expression> shape;
  };
  std::vector<std::string> dims;
  /// The op's tensors, then the scratch buffers.
  std::vector<Pointer> buffers;
  /// For each of the op's tensors.
  std::vector<Layout> layouts;
};

/// A launch's numbers. They are within CUDA's limits, and none is zero.
struct Geometry {
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::uint32_t shared_bytes = 0;
};

/// One run of all of a kernel file's launches. Its vectors are in the order of the Signature and the file.
struct Execution {
  Element dtype = Element::f32;
  std::vector<std::int32_t> dims;
  /// Each as the kernel is to find it: inputs filled, outputs and scratch poisoned or zeroed.
  /// Afterwards, unless there was a trap, as the kernel left it.
  std::vector<std::vector<std::byte>> buffers;
  std::vector<Geometry> launches;
  /// Varies what a back end is free to choose: canaries, the order of blocks and threads.
  std::uint64_t seed = 0;
  /// Look for races, which costs time. Only the CPU can.
  bool track_races = true;
  /// A bound on the arithmetic that a naive kernel does for this case. The deadline is derived from it.
  std::uint64_t work = 0;
  /// If there are any, the launches first run on these buffers, and `__device__` variables stay as that
  /// leaves them. Otherwise every run finds those at their first values.
  std::vector<std::vector<std::byte>> rehearsal;
  /// Asked now and then while the kernel runs. If it returns true, the run throws Stopped.
  std::function<bool()> stop;
  /// Afterwards, how long a JIT compiler held the run up.
  Duration compiling{};
};

/// The caller's deadline or `stop` came before the verdict.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("stopped before there was a verdict") {}
};

/// A fault that the back end saw while the kernel ran. Dying or exiting is one too.
struct Trap {
  Fault fault = Fault::mismatch;
  /// For the kernel's author: what happened, to which buffer and element, in which thread, on which line.
  std::string message;
  /// In the kernel's file, or 0.
  int line = 0;
};

/// The candidate does not compile. The text is the compiler's, and points at the user's own lines.
class CompileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A compiled candidate. It runs in child processes, which end with this object or with this process.
class Program {
 public:
  virtual ~Program() = default;

  /// Any number of threads may call at once. A trap harms no later run. Throws Error (environment) if the
  /// machine fails, or if the kernel needs what this back end lacks.
  virtual std::optional<Trap> run(Execution& execution) = 0;
  /// What it runs on, if that depends on the kernel. Empty: the back end's device.
  virtual std::string device() const { return {}; }
  /// Whether runs wait for each other.
  virtual bool is_serial() const { return false; }
  /// If so, how many go at once. It may grow.
  virtual std::size_t width() const { return 1; }
  /// Makes each later run start from the kernel's first state, where that is too slow to do always. Returns
  /// whether runs so far may have seen what earlier ones left.
  virtual bool isolate() { return false; }
};

/// One of many versions of a file, which differ only in their text.
struct BatchMember {
  const KernelFile* kernel = nullptr;
  const Signature* signature = nullptr;
};

/// With neither part, the member has to be compiled alone.
struct BatchResult {
  std::unique_ptr<Program> program;
  /// Why it does not compile.
  std::string error;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// `cpu`, `gpu` or `python`.
  virtual std::string_view name() const = 0;
  /// The card, or the host compiler.
  virtual std::string device() = 0;
  /// What a pass here does not show, a phrase each.
  virtual std::vector<std::string> blind_spots() const = 0;

  /// For `dtypes`, cached by content. Any thread may call. Throws CompileError; or Error (environment) where
  /// a tool is missing or the kernel needs a GPU.
  virtual std::unique_ptr<Program> compile(const KernelFile& kernel, const Signature& signature,
                                           const std::vector<Element>& dtypes) = 0;

  /// Compiles many at once where that is cheaper, and caches nothing. The first member is the one that the
  /// others were made from. The programs are for screening: they give up on a long run early, name no lines,
  /// and only one of them may run at a time. Throws Error (environment).
  virtual std::vector<BatchResult> compile_batch(std::span<const BatchMember> members, Element /*dtype*/) {
    return std::vector<BatchResult>(members.size());
  }
};

/// What back ends and ops take from the machine.
struct Host {
  Environment env;
  /// For what is cached by content. It exists, and only its owner can write to it.
  std::filesystem::path cache;
};

}  // namespace grite::kernels
