#include "kernels/gate/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <charconv>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/format/definitions.h"
#include "kernels/format/python_file.h"
#include "kernels/format/source_text.h"
#include "kernels/gate/instructions.h"
#include "kernels/gate/launch_plan.h"
#include "kernels/gpu/gpu_link.h"

namespace grite::kernels::gate {
namespace {

/// With no driver to suit, any NVRTC will do.
constexpr int kNewestCuda = 15;
constexpr const char* kArchitectureHint = "name one that this NVRTC knows, such as sm_80, sm_90 or sm_100";

int parse_architecture(std::string_view text) {
  constexpr int kOldest = 70;
  std::string_view digits = text.starts_with("sm_") ? text.substr(3) : text;
  if (digits.ends_with('a')) digits.remove_suffix(1);
  int number = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, number).ptr == end && number >= kOldest) return number;
  throw Error(Exit::bad_input, fmt::format("{} is no architecture from sm_{} on", text, kOldest),
              kArchitectureHint);
}

bool has_header_lines(const std::vector<Comment>& comments) {
  return std::ranges::any_of(comments, [](const Comment& comment) {
    const std::string_view text = comment.text;
    const std::string_view key = trim(text.substr(0, text.find(':')));
    return (key == "launch" && text.find("<<<") != std::string_view::npos) ||
           ((key == "op" || key == "dtypes") && key != text);
  });
}

/// `scale<float>` for the symbol of `void scale<float>(float*)`.
std::string name_in_source(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::string name = boost::core::demangle(symbol.c_str());
  std::size_t end = name.size();
  for (int depth = 0; end > 0;) {
    const char c = name[--end];
    depth += c == ')' ? 1 : c == '(' ? -1 : 0;
    if (depth == 0) break;
  }
  const std::size_t start = name.starts_with("void ") ? name.find(' ') + 1 : 0;
  return name.ends_with(')') ? name.substr(start, end - start) : name;
}

/// The parts of what `gpu::compile_with_report` makes.
class Compiled {
 public:
  Compiled(gpu::Form form, const Host& host, const gpu::Target& target, const KernelFile& kernel,
           const Signature& signature, Element dtype) {
    std::string bytes;
    try {
      bytes = read_file(gpu::compile_with_report(form, host, target, kernel, signature, dtype));
    } catch (const Error& error) {
      if (std::string_view(error.what()).find("--gpu-architecture") == std::string_view::npos) throw;
      throw Error(Exit::bad_input, fmt::format("this NVRTC cannot compile for sm_{}", target.architecture),
                  kArchitectureHint);
    }
    report_ = bytes.substr(0, bytes.find('\0'));
    code_ = read_machine_code(std::string_view(bytes).substr(std::min(report_.size() + 1, bytes.size())));
  }

  const MachineCode& code() const { return code_; }

  /// Only of the form that is as written.
  std::string symbol_of_launch(std::size_t index) const {
    return std::string(split(std::string_view(report_).substr(0, report_.find('\n')), ' ').at(index));
  }

  KernelProfile kernel(const std::string& symbol, std::string name) const {
    KernelProfile profile{std::move(name), read_ptxas_report(report_, symbol), code_.kernels.at(symbol)};
    profile.resources.instructions = instruction_count(profile.code.instructions);
    return profile;
  }

 private:
  std::string report_;
  MachineCode code_;
};

Profile profile_of_plain(const Host& host, const gpu::Target& target, const KernelFile& kernel) {
  const Compiled compiled(gpu::Form::as_written, host, target, kernel, {}, Element::f32);
  Profile profile{.variables = compiled.code().variables};
  for (const auto& [symbol, routine] : compiled.code().kernels)
    profile.kernels.push_back(compiled.kernel(symbol, name_in_source(symbol)));
  if (!profile.kernels.empty()) return profile;
  throw error_at(kernel.name, 0, "it compiles to no kernel",
                 "instantiate a `__global__` template, or add `// op:` and `// launch:` lines that do");
}

}  // namespace

gpu::Target target_for(const Environment& env, std::string_view architecture) {
  const int number = architecture.empty() ? kDefaultArchitecture : parse_architecture(architecture);
  if (auto toolkit = gpu::find_toolkit(env, kNewestCuda)) return {std::move(*toolkit), number};
  throw Error(
      Exit::environment, "cannot find NVRTC, of CUDA 12 or later; it needs no GPU",
      "run `pip install nvidia-cuda-nvrtc nvidia-cuda-runtime nvidia-cuda-cccl`, or point CUDA_HOME at a "
      "CUDA Toolkit");
}

gpu::Target target_of_card(const Host& host) {
  return gpu::GpuLink(host, "name an architecture with --arch").target();
}

KernelFile read_device_code(const std::string& name, const std::filesystem::path& cwd,
                            const SourceOptions& options) {
  const std::filesystem::path path = cwd / name;
  if (path.extension() == ".py" || is_corpus_folder(path)) {
    throw error_at(name, 0, "a Python kernel has no machine code to compare",
                   "name CUDA files; `grite kernel verify` judges this one");
  }
  KernelFile kernel{.name = name, .source = decode_source(read_source(path, name), name)};
  const SplitSource parts = split_source(kernel.source);
  if (has_header_lines(parts.comments)) return read_kernel_file(name, cwd, options);
  kernel.path = std::filesystem::canonical(path.parent_path()) / path.filename();
  kernel.include_dirs = options.include_dirs;
  kernel.defines = options.defines;
  kernel.dtypes = {Element::f32};
  read_definitions(parts.code, kernel);
  return kernel;
}

std::shared_ptr<const Op> op_for(const KernelFile& kernel, const std::string& chosen, const Host& host) {
  if (kernel.launches.empty()) return nullptr;
  if (chosen.empty() && kernel.op.empty()) {
    throw error_at(kernel.name, 1, "no `// op:` line says what its launches' tensors and dims are",
                   "add one, such as `// op: softmax`, or pass --op");
  }
  return load_op_of(kernel, chosen, host);
}

Profile profile_of(const Host& host, const gpu::Target& target, const KernelFile& kernel,
                   const std::shared_ptr<const Op>& op, Element dtype) {
  if (kernel.launches.empty()) return profile_of_plain(host, target, kernel);
  const Harness harness(kernel, op);
  Profile profile{.dtype = dtype, .header = header_tokens(harness, dtype)};
  const Compiled compiled = [&] {
    try {
      return Compiled(gpu::Form::as_written, host, target, kernel, harness.signature(), dtype);
    } catch (const CompileError&) {
      profile.as_written = false;
      std::ranges::move(bound_tokens(kernel, dtype), std::back_inserter(profile.header));
      return Compiled(gpu::Form::function, host, target, kernel, harness.signature(), dtype);
    }
  }();
  profile.variables = compiled.code().variables;
  for (std::size_t i = 0; i < kernel.launches.size(); ++i) {
    const Launch& launch = kernel.launches[i];
    KernelProfile& one = profile.kernels.emplace_back(compiled.kernel(
        profile.as_written ? compiled.symbol_of_launch(i) : gpu::entry_name(i), launch.callee));
    if (profile.as_written) one.arguments = compiled.code().kernels.at(gpu::entry_name(i));
    one.launch = launch_tokens(harness, launch, dtype);
    one.resources.shared_bytes += dynamic_shared_bytes(harness, launch, dtype);
  }
  return profile;
}

}  // namespace grite::kernels::gate
