#pragma once

#include <filesystem>

#include "kernels/backend/backend.h"
#include "kernels/gpu/toolkit.h"

namespace grite::kernels::gpu {

struct Target {
  Toolkit toolkit;
  /// As in Card.
  int architecture = 0;
};

enum class Form : std::uint8_t { function, as_written };

/// The cached machine code of `kernel`, with an entry for each launch. It needs no card. NVRTC runs in a
/// child, under limits. Any thread may call. Throws as Backend::compile does.
std::filesystem::path compile_cubin(const Host& host, const Target& target, const KernelFile& kernel,
                                    const Signature& signature, Element dtype);

/// The same with each `__global__` left as it is, launch bounds and all. The file starts with the line of
/// kNameOption, and each entry takes one more pointer, at which it stores the size and bytes of its kernel's
/// arguments. It also throws CompileError where a launch leaves the compiler to pick an overload, a template
/// argument or a default argument.
std::filesystem::path compile_as_written(const Host& host, const Target& target, const KernelFile& kernel,
                                         const Signature& signature, Element dtype);

/// Either of the two, to be read and not run: with the report of kReportOption, and with `assert`s that name
/// no file, line or function. A `kernel` with no launches gets no entries and no `scalar_t`.
std::filesystem::path compile_with_report(Form form, const Host& host, const Target& target,
                                          const KernelFile& kernel, const Signature& signature,
                                          Element dtype);

/// The kernels with which a heat lays out its inputs and measures the card's peaks.
std::filesystem::path compile_probes(const Host& host, const Target& target);

}  // namespace grite::kernels::gpu
