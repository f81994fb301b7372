#include "kernels/cpu/compile.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/cpu/symbols.h"
#include "kernels/cpu/translate.h"

namespace grite::kernels::cpu {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrelude =
#include "cuda_prelude.inc"
    ;
constexpr std::string_view kGroups =
#include "cuda_groups.inc"
    ;

/// The prelude stands for these.
constexpr std::string_view kEmptyHeaders =
    "assert.h cassert cmath math.h cuda.h cuda_bf16.h cuda_bf16.hpp cuda_fp16.h cuda_fp16.hpp cuda_fp8.h "
    "cuda_pipeline.h cuda_pipeline_primitives.h cuda_runtime.h cuda_runtime_api.h device_atomic_functions.h "
    "device_functions.h device_launch_parameters.h math_constants.h math_functions.h mma.h "
    "vector_functions.h "
    "vector_types.h cooperative_groups/memcpy_async.h";
constexpr std::string_view kGroupHeaders =
    "cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/scan.h";
/// Under cuda/std, these are the host's own.
constexpr std::string_view kStandardHeaders =
    "array cassert cfloat climits cmath cstddef cstdint limits tuple type_traits utility";

// The thread sanitizer only instruments: the worker answers its hooks. Optimising must neither move nor
// invent an access. g++ does not instrument a struct that is passed to a call, so there all calls are
// inlined, for which -Og is the least. Lanes converge at the lowest address, so code stays in the source's
// order.
constexpr std::string_view kLanguageFlags = "-std=c++20 -w -fPIC -fno-exceptions -fno-rtti -U_FORTIFY_SOURCE";
constexpr std::string_view kBuildFlags =
    "-shared -nodefaultlibs -pipe -g1 -gdwarf-4 -fvisibility=hidden -fsanitize=thread,alignment "
    "-fstack-protector-strong -fno-strict-aliasing -fwrapv -fno-math-errno -fno-threadsafe-statics "
    "-Wno-narrowing "
    "-Wl,-z,norelro,-z,now,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=exit,--wrap=abort,"
    "--wrap=__stack_chk_fail,--wrap=malloc,--wrap=_Znwm,--wrap=_Znam";
constexpr std::string_view kGccFlags =
    "-Og -fwhole-program -fno-reorder-blocks -fno-ipa-reference-addressable -fmax-errors=5 "
    "--param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0";
constexpr std::string_view kClangFlags =
    "-O0 -ferror-limit=5 -fno-sanitize-link-runtime -mllvm -tsan-distinguish-volatile=1 "
    "-mllvm -tsan-instrument-func-entry-exit=0 -mllvm -tsan-instrument-read-before-write=1";
/// Makes a local that is read before it is set wrong in the same way each time. g++ 11 lacks it.
constexpr std::string_view kPoisonLocals = "-ftrivial-auto-var-init=pattern";

std::string line_directive(int line, const fs::path& file) {
  std::string quoted;
  for (const char c : file.native()) {
    if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
  }
  return fmt::format("\n#line {} \"{}\"\n", line, quoted);
}

std::string module_source(const KernelFile& kernel, const Signature& signature, Element dtype) {
  std::string undefine;
  std::string declare;
  for (std::size_t i = 0; i < signature.dims.size(); ++i) {
    undefine += fmt::format("#undef {}\n", signature.dims[i]);
    declare += fmt::format("int {} = grite_dims[{}];\n", signature.dims[i], i);
  }
  for (std::size_t i = 0; i < signature.buffers.size(); ++i) {
    const auto& [name, element] = signature.buffers[i];
    undefine += fmt::format("#undef {}\n", name);
    declare +=
        fmt::format("auto* {} = ({}*)grite_buffers[{}];\n", name, cuda_type_of(element.value_or(dtype)), i);
  }
  std::string source = fmt::format("typedef {} scalar_t;{}{}\n\n{}", cuda_type_of(dtype),
                                   line_directive(1, kernel.path), kernel.source, undefine);
  source += line_directive(1, "<launch>") +
            "extern \"C\" const int grite_dims[];\n"
            "extern \"C\" void* const grite_buffers[];\n"
            "extern \"C\" { GRITE_EXPORT __shared__ char grite_anchor; }\n"
            "extern \"C\" GRITE_EXPORT __attribute__((flatten)) void grite_launch(int grite_index) {\n" +
            declare;
  for (std::size_t i = 0; i < kernel.launches.size(); ++i) {
    const Launch& launch = kernel.launches[i];
    source += fmt::format("{}if (grite_index == {}) {}({});", line_directive(launch.line, kernel.path), i,
                          launch.callee, launch.arguments);
  }
  return source + "}\n";
}

Error needs_gpu(const KernelFile& kernel, std::string_view feature) {
  return {Exit::environment, fmt::format("{} needs a GPU: it uses {}", kernel.name, feature),
          "verify it on a machine with an NVIDIA GPU"};
}

/// One compile, in a folder of its own.
class Build {
 public:
  Build(const HostCompiler& compiler, const KernelFile& kernel, Element dtype, fs::path output)
      : compiler_(compiler), kernel_(kernel), dtype_(dtype), output_(std::move(output)) {}

  void run(std::string_view source) const {
    write_headers();
    write("module.cpp", source);
    const std::string code = preprocess();
    if (has_inline_assembly(code)) throw needs_gpu(kernel_, "inline PTX");
    write("module.ii", translate(code));
    const ProcessResult result = compile();
    if (!result.ok()) {
      if (const auto feature = gpu_only_feature(code)) throw needs_gpu(kernel_, *feature);
      throw failure(result);
    }
    check_symbols();
  }

 private:
  void write(const fs::path& name, std::string_view text) const {
    const fs::path path = output_.parent_path() / name;
    std::error_code reported_below;
    fs::create_directories(path.parent_path(), reported_below);
    write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC).get(), text, path);
  }

  void write_headers() const {
    write("include/grite_prelude.h", kPrelude);
    write("include/grite_groups.h", kGroups);
    const fs::path folder = "include";
    for (const auto name : split(kEmptyHeaders, ' ')) write(folder / name, "");
    for (const auto name : split(kGroupHeaders, ' ')) write(folder / name, "#include <grite_groups.h>\n");
    for (const auto name : split(kStandardHeaders, ' ')) {
      write(folder / "cuda/std" / name,
            fmt::format("#include <{}>\nnamespace cuda::std {{ using namespace ::std; }}\n", name));
    }
  }

  ProcessResult invoke(std::initializer_list<std::string_view> flags,
                       const std::vector<std::string>& rest) const {
    std::vector<std::string> arguments;
    for (const std::string_view group : flags) {
      for (const std::string_view flag : split(group, ' ')) arguments.emplace_back(flag);
    }
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    return compiler_.run(arguments, output_.parent_path());
  }

  std::string preprocess() const {
    std::vector<std::string> rest{"-iquote", kernel_.path.parent_path().native()};
    for (const fs::path& folder : kernel_.include_dirs) rest.push_back("-I" + folder.native());
    // After the prelude, whose own names they must not touch.
    std::string defines;
    for (const std::string& define : kernel_.defines) {
      const std::size_t equals = define.find('=');
      defines += fmt::format("#define {} {}\n", define.substr(0, equals),
                             equals == std::string::npos ? "1" : define.substr(equals + 1));
    }
    write("command-line", defines);
    const ProcessResult result =
        invoke({kLanguageFlags,
                "-E -Iinclude -include grite_prelude.h -include command-line module.cpp -o module.ii"},
               rest);
    if (result.ok()) return read_file(output_.parent_path() / "module.ii");
    if (const auto header = gpu_only_header(result.out)) throw needs_gpu(kernel_, *header);
    throw failure(result);
  }

  ProcessResult compile() const {
    const std::string_view own = compiler_.is_clang() ? kClangFlags : kGccFlags;
    const std::vector<std::string> files{"module.ii", "-o", output_.native()};
    ProcessResult result = invoke({kLanguageFlags, kBuildFlags, own, kPoisonLocals}, files);
    if (result.ok() || result.out.find(kPoisonLocals) == std::string::npos) return result;
    return invoke({kLanguageFlags, kBuildFlags, own}, files);
  }

  void check_symbols() const {
    constexpr std::size_t kMostStaticShared = std::size_t{48} << 10;
    const Symbols symbols = read_symbols(read_file(output_));
    for (const Symbols::Variable& variable : symbols.shared) {
      if (variable.size <= kMostStaticShared) continue;
      throw CompileError(fmt::format("{}: error: __shared__ {} takes {} bytes, and a block may declare {}",
                                     kernel_.name, variable.name, variable.size, kMostStaticShared));
    }
    const auto from_worker =
        split("grite_ __tsan_ __ubsan_ __wrap_ threadIdx blockIdx blockDim gridDim", ' ');
    for (const std::string& name : symbols.imports) {
      if (std::ranges::any_of(from_worker, [&](auto prefix) { return name.starts_with(prefix); })) continue;
      if (::dlsym(RTLD_DEFAULT, name.c_str()) != nullptr) continue;
      throw CompileError(
          fmt::format("{}: error: {} is used but never defined", kernel_.name, demangle(name)));
    }
  }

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
    const std::string& path = kernel_.path.native();
    for (std::size_t at = 0; !path.empty() && (at = text.find(path, at)) != std::string::npos;
         at += kernel_.name.size())
      text.replace(at, path.size(), kernel_.name);
    if (kernel_.dtypes.size() > 1) text += fmt::format("\n(with scalar_t = {})", cuda_type_of(dtype_));
    return CompileError(text);
  }

  const HostCompiler& compiler_;
  const KernelFile& kernel_;
  Element dtype_;
  fs::path output_;
};

}  // namespace

fs::path compile_module(const Host& host, const HostCompiler& compiler, const KernelFile& kernel,
                        const Signature& signature, Element dtype) {
  const std::string source = module_source(kernel, signature, dtype);
  const std::string key = content_hash({compiler.identity(), kPrelude, kGroups, kLanguageFlags, kBuildFlags,
                                        kGccFlags, kClangFlags, content_hash(kernel), source});
  return cached_file(host, key + ".so",
                     [&](const fs::path& output) { Build(compiler, kernel, dtype, output).run(source); });
}

}  // namespace grite::kernels::cpu
