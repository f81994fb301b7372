#include "kernels/cpu/compile.h"

#include <fmt/format.h>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/cpu/gpu_only.h"
#include "kernels/cpu/symbols.h"
#include "kernels/cpu/translate.h"
#include "kernels/cpu/workshop.h"
#include "kernels/format/device_code.h"
#include "kernels/format/source_text.h"

namespace grite::kernels::cpu {
namespace {

namespace fs = std::filesystem;

/// One compile, in a folder of its own.
class Build {
 public:
  Build(const HostCompiler& compiler, const KernelFile& kernel, const DeviceCode& code, Element dtype,
        fs::path output)
      : compiler_(compiler), kernel_(kernel), code_(code), dtype_(dtype), output_(std::move(output)) {}

  void run(std::string_view source) const {
    const Workshop workshop(compiler_, output_.parent_path());
    const ProcessResult expanded = workshop.preprocess(kernel_, source);
    if (!expanded.ok()) {
      if (const auto header = gpu_only_header(expanded.out)) throw needs_gpu(kernel_, *header);
      throw failure(expanded);
    }
    const std::string code = workshop.preprocessed();
    if (has_inline_assembly(code)) throw needs_gpu(kernel_, "inline PTX");
    const ProcessResult result = workshop.compile(translate(code), Recipe::verdict, output_);
    if (!result.ok()) {
      if (const auto feature = gpu_only_feature(code)) throw needs_gpu(kernel_, *feature);
      throw failure(result);
    }
    if (const auto flaw = find_flaw(read_symbols(read_file(output_))))
      throw CompileError(code_.explain(fmt::format("{}: error: {}", kernel_.code_name(), *flaw)));
  }

 private:
  CompileError failure(const ProcessResult& result) const {
    if (result.timed_out) return CompileError(kernel_.name + ": error: the compiler did not finish in time");
    for (const std::string_view cause : {"unrecognized command-line option", "No space left on device"}) {
      if (result.out.find(cause) == std::string::npos ||
          result.out.find(kernel_.path.native()) != std::string::npos)
        continue;
      throw Error(
          Exit::environment, "the compiler cannot build kernels: " + std::string(trim(result.out)),
          "it takes g++ 11 or clang++ 14, or later, and room in the cache; GRITE_CXX names the compiler");
    }
    constexpr std::size_t kMostBytes = 6000;
    std::string text = to_utf8(trim(result.out).substr(0, kMostBytes));
    if (!kernel_.path.empty()) text = replaced(text, kernel_.path.native(), kernel_.name);
    if (kernel_.dtypes.size() > 1) text += fmt::format("\n(with scalar_t = {})", cuda_type_of(dtype_));
    return CompileError(code_.explain(text));
  }

  const HostCompiler& compiler_;
  const KernelFile& kernel_;
  const DeviceCode& code_;
  Element dtype_;
  fs::path output_;
};

}  // namespace

fs::path compile_module(const Host& host, const HostCompiler& compiler, const KernelFile& kernel,
                        const Signature& signature, Element dtype) {
  const DeviceCode code(kernel, {});
  const std::string source = type_definition(dtype) + line_directive(1, kernel.path) + code.text() +
                             launcher_source(kernel, signature, dtype, "grite_launch", kernel.path) +
                             std::string(kAnchorSource);
  const std::string key =
      content_hash({compiler.identity(), Workshop::identity(), content_hash(kernel), source});
  return cached_file(host, key + ".so", [&](const fs::path& output) {
    Build(compiler, kernel, code, dtype, output).run(source);
  });
}

}  // namespace grite::kernels::cpu
