#include "kernels/gate/code_digests.h"

#include <future>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/backend/cache.h"
#include "kernels/gate/launch_plan.h"
#include "kernels/gate/profile.h"
#include "kernels/gpu/protocol.h"

namespace grite::kernels::gate {
namespace {

std::string digest_of(const Routine& routine) {
  return content_hash({routine.instructions, routine.constants, routine.attributes});
}

std::string digest_as_verified(const Host& host, const gpu::Target& target, const Harness& harness,
                               Element dtype) {
  const KernelFile& kernel = harness.kernel();
  const MachineCode code =
      read_machine_code(read_file(gpu::compile_cubin(host, target, kernel, harness.signature(), dtype)));
  std::string digest = content_hash({name_of(dtype), code.variables, spell(header_tokens(harness, dtype))});
  for (std::size_t i = 0; i < kernel.launches.size(); ++i) {
    digest = content_hash({digest, digest_of(code.kernels.at(gpu::entry_name(i))),
                           spell(launch_tokens(harness, kernel.launches[i], dtype))});
  }
  return digest;
}

/// Empty if a Bench would time the code that is verified.
std::string digest_as_timed(const Host& host, const gpu::Target& target, const Harness& harness) {
  const KernelFile& kernel = harness.kernel();
  std::string bytes;
  try {
    bytes =
        read_file(gpu::compile_as_written(host, target, kernel, harness.signature(), kernel.dtypes.at(0)));
  } catch (const CompileError&) {
    return {};
  }
  const std::string_view symbols = std::string_view(bytes).substr(0, bytes.find('\n'));
  const MachineCode code = read_machine_code(std::string_view(bytes).substr(symbols.size() + 1));
  std::string digest = content_hash({code.variables});
  std::size_t launch = 0;
  for (const std::string_view symbol : split(symbols, ' ')) {
    digest = content_hash({digest, digest_of(code.kernels.at(std::string(symbol))),
                           digest_of(code.kernels.at(gpu::entry_name(launch++)))});
  }
  return digest;
}

}  // namespace

gpu::Target CodeDigests::target() {
  const std::scoped_lock lock(mutex_);
  if (!target_) target_ = target_of_card(host_);
  return *target_;
}

std::optional<std::string> CodeDigests::of(const KernelFile& kernel) {
  try {
    const gpu::Target card = target();
    const Harness harness(kernel, op_for(kernel, op_, host_));
    std::vector<std::future<std::string>> parts;
    parts.reserve(kernel.dtypes.size() + 1);
    for (const Element dtype : kernel.dtypes)
      parts.push_back(std::async(std::launch::async,
                                 [&, dtype] { return digest_as_verified(host_, card, harness, dtype); }));
    if (use_ == Use::timings)
      parts.push_back(std::async(std::launch::async, [&] { return digest_as_timed(host_, card, harness); }));
    std::string digest;
    for (std::future<std::string>& part : parts) digest = content_hash({digest, part.get()});
    return digest;
  } catch (const CompileError&) {
    return std::nullopt;
  } catch (const Error&) {
    // The verdict that follows meets the same error, and reports it.
    return std::nullopt;
  }
}

void WrongCode::add(const KernelFile& kernel, const Failure& failure) {
  if (failure.backend == "gpu" && failure.fault != Fault::compile_error)
    undigested_.emplace_back(kernel, failure);
}

std::optional<Failure> WrongCode::find(const KernelFile& kernel) {
  for (const auto& [wrong, failure] : std::exchange(undigested_, {})) {
    if (const auto digest = digests_.of(wrong)) failures_.emplace(*digest, failure);
  }
  if (failures_.empty()) return std::nullopt;
  const auto found = failures_.find(digests_.of(kernel).value_or(""));
  return found == failures_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace grite::kernels::gate
