#include "kernels/cpu/workshop.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/format/macros.h"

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
    "vector_functions.h vector_types.h cooperative_groups/memcpy_async.h";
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
    "-shared -nodefaultlibs -pipe -fvisibility=hidden -fsanitize=thread -fstack-protector-strong "
    "-fno-strict-aliasing -fwrapv -fno-math-errno -fno-threadsafe-statics -Wno-narrowing "
    "-Wl,-z,norelro,-z,now,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=exit,--wrap=abort,"
    "--wrap=__stack_chk_fail,--wrap=malloc,--wrap=_Znwm,--wrap=_Znam";
constexpr std::string_view kGccFlags =
    "-fwhole-program -fno-reorder-blocks -fno-ipa-reference-addressable "
    "--param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0";
constexpr std::string_view kClangFlags =
    "-fno-sanitize-link-runtime -mllvm -tsan-distinguish-volatile=1 "
    "-mllvm -tsan-instrument-func-entry-exit=0 -mllvm -tsan-instrument-read-before-write=1";
/// Makes a local that is read before it is set wrong in the same way each time. g++ 11 lacks it.
constexpr std::string_view kPoisonLocals = "-ftrivial-auto-var-init=pattern";

std::string_view flags_of(Recipe recipe, bool is_clang) {
  if (is_clang) {
    return recipe == Recipe::verdict ? "-O0 -fsanitize=alignment -g1 -gdwarf-4 -ferror-limit=5"
                                     : "-O0 -fsanitize=alignment -ferror-limit=0 -fno-caret-diagnostics";
  }
  if (recipe == Recipe::verdict) return "-Og -fsanitize=alignment -g1 -gdwarf-4 -fmax-errors=5";
  if (recipe == Recipe::batch)
    return "-Og -fsanitize=alignment -fno-diagnostics-show-caret -fno-asynchronous-unwind-tables";
  return "-O0 -fno-diagnostics-show-caret -fno-asynchronous-unwind-tables";
}

}  // namespace

std::string type_definition(Element dtype) {
  return fmt::format("typedef {} scalar_t;", cuda_type_of(dtype));
}

std::string launcher_source(const KernelFile& kernel, const Signature& signature, Element dtype,
                            std::string_view entry, const fs::path& file) {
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
  std::string source = fmt::format(
      "\n\n{}{}extern \"C\" const int grite_dims[];\n"
      "extern \"C\" void* const grite_buffers[];\n"
      "extern \"C\" GRITE_EXPORT __attribute__((flatten)) void {}(int grite_index) {{\n{}",
      undefine, line_directive(1, "<launch>"), entry, declare);
  for (std::size_t i = 0; i < kernel.launches.size(); ++i) {
    const Launch& launch = kernel.launches[i];
    source += fmt::format("{}if (grite_index == {}) {}({});", line_directive(launch.line, file), i,
                          launch.callee, launch.arguments);
  }
  return source + "}\n";
}

std::optional<std::string> find_flaw(const Symbols& symbols) {
  constexpr std::size_t kMostStaticShared = std::size_t{48} << 10;
  for (const Symbols::Variable& variable : symbols.shared) {
    if (variable.size <= kMostStaticShared) continue;
    return fmt::format("__shared__ {} takes {} bytes, and a block may declare {}", variable.name,
                       variable.size, kMostStaticShared);
  }
  const auto from_worker = split("grite_ __tsan_ __ubsan_ __wrap_ threadIdx blockIdx blockDim gridDim", ' ');
  for (const std::string& name : symbols.imports) {
    if (std::ranges::any_of(from_worker, [&](auto prefix) { return name.starts_with(prefix); })) continue;
    if (::dlsym(RTLD_DEFAULT, name.c_str()) == nullptr) return demangle(name) + " is used but never defined";
  }
  return std::nullopt;
}

const std::string& Workshop::identity() {
  static const std::string hash =
      content_hash({kPrelude, kGroups, kLanguageFlags, kBuildFlags, kGccFlags, kClangFlags,
                    flags_of(Recipe::verdict, false), flags_of(Recipe::verdict, true)});
  return hash;
}

void Workshop::write(const fs::path& name, std::string_view text) const {
  const fs::path path = folder_ / name;
  std::error_code reported_below;
  fs::create_directories(path.parent_path(), reported_below);
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC).get(), text, path);
}

Workshop::Workshop(const HostCompiler& compiler, fs::path where)
    : compiler_(compiler), folder_(std::move(where)) {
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

ProcessResult Workshop::invoke(std::initializer_list<std::string_view> flags,
                               const std::vector<std::string>& rest) const {
  std::vector<std::string> arguments;
  for (const std::string_view group : flags) {
    for (const std::string_view flag : split(group, ' ')) arguments.emplace_back(flag);
  }
  arguments.insert(arguments.end(), rest.begin(), rest.end());
  return compiler_.run(arguments, folder_);
}

ProcessResult Workshop::preprocess(const KernelFile& kernel, std::string_view source, Recipe recipe) const {
  std::vector<std::string> rest{"-iquote", kernel.path.parent_path().native()};
  for (const fs::path& folder : kernel.include_dirs) rest.push_back("-I" + folder.native());
  if (recipe == Recipe::scalar_batch) rest.emplace_back("-DGRITE_CALLS");
  // After the prelude, whose own names they must not touch.
  write("command-line", define_directives(kernel.defines));
  write("module.cpp", source);
  return invoke(
      {kLanguageFlags, "-E -Iinclude -include grite_prelude.h -include command-line module.cpp -o module.ii"},
      rest);
}

std::string Workshop::preprocessed() const {
  return read_file(folder_ / "module.ii");
}

ProcessResult Workshop::compile(std::string_view code, Recipe recipe, const fs::path& output) const {
  write("module.ii", code);
  const std::string_view own = compiler_.is_clang() ? kClangFlags : kGccFlags;
  const std::string_view chosen = flags_of(recipe, compiler_.is_clang());
  const std::vector<std::string> files{"module.ii", "-o", output.native()};
  ProcessResult result = invoke({kLanguageFlags, kBuildFlags, own, chosen, kPoisonLocals}, files);
  if (result.ok() || result.out.find(kPoisonLocals) == std::string::npos) return result;
  return invoke({kLanguageFlags, kBuildFlags, own, chosen}, files);
}

}  // namespace grite::kernels::cpu
