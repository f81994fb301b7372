#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/format/tokens.h"
#include "kernels/gate/machine_code.h"
#include "kernels/gate/resources.h"
#include "kernels/gpu/cubin.h"
#include "kernels/ops/op.h"

namespace grite::kernels::gate {

constexpr int kDefaultArchitecture = 90;

/// This machine's newest NVRTC, for `sm_90` or the like, or by default kDefaultArchitecture. It needs no
/// card. Throws Error: bad input for what names no architecture, environment without an NVRTC.
gpu::Target target_for(const Environment& env, std::string_view architecture = {});

/// That of this machine's card, which it wakes for a moment. Throws Error (environment).
gpu::Target target_of_card(const Host& host);

/// As `read_kernel_file`, but it also takes device code with no header lines, which gets no launches.
KernelFile read_device_code(const std::string& name, const std::filesystem::path& cwd,
                            const SourceOptions& options);

/// `chosen`, a name or an absolute path, or if that is empty the file's own. Null for a file with no
/// launches. Throws Error (bad input).
std::shared_ptr<const Op> op_for(const KernelFile& kernel, const std::string& chosen, const Host& host);

/// One launch; or, in a file with none, one `__global__`.
struct KernelProfile {
  std::string name;
  Resources resources;
  Routine code;
  /// The code that works out its arguments, and its `launch_tokens`.
  Routine arguments;
  Tokens launch;
};

/// What a file compiles to, in one dtype.
struct Profile {
  /// Absent for a file with no launches.
  std::optional<Element> dtype;
  /// False if its kernels were compiled as device functions behind entries: see `gpu::compile_as_written`.
  bool as_written = true;
  std::vector<KernelProfile> kernels;
  /// As in MachineCode.
  std::string variables;
  /// Its `header_tokens`; and its `bound_tokens`, unless it is as written.
  Tokens header;
};

/// `op` is that of `op_for`. Any thread may call. Throws CompileError, or Error.
Profile profile_of(const Host& host, const gpu::Target& target, const KernelFile& kernel,
                   const std::shared_ptr<const Op>& op, Element dtype);

}  // namespace grite::kernels::gate
