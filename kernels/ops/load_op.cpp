#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/backend/cache.h"
#include "kernels/format/source_text.h"
#include "kernels/ops/compiled_op.h"

namespace grite::kernels {
namespace {

/// The op file between the prelude and its entry point, with its lines numbered as the user sees them.
std::string op_translation_unit(std::string_view source, const std::string& file) {
  std::string quoted;
  for (const char c : file) quoted += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  return fmt::format(R"(#line 1 "<grite>"
{0}
#define INFINITY __builtin_inff()
using namespace grite::kernels::bounded;
#line 1 "{1}"
{2}

#line 1 "<the call of reference>"
extern "C" __attribute__((visibility("default"))) const Entry grite_op = Binding<&reference<Real>>::kEntry;
)",
                     reference_prelude(), quoted, source);
}

/// The compiler's first errors, without the candidates that it tried in the prelude.
std::string first_errors(std::string_view output) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(output, '\n')) {
    const bool telling = line.find("error") != line.npos || line.find("required from here") != line.npos;
    if (telling && lines.size() < 8) lines.push_back(line);
  }
  return lines.empty() ? std::string(trim(output)) : fmt::to_string(fmt::join(lines, "\n"));
}

std::filesystem::path compile_op(std::string_view source, const std::string& file, const Host& host) {
  const HostCompiler compiler(host);
  const std::string unit = op_translation_unit(source, file);
  const std::string name = content_hash({compiler.identity(), unit}) + ".so";
  return cached_file(host, name, [&](const std::filesystem::path& output) {
    replace_file(output.parent_path() / "op.cpp", unit);
    const ProcessResult result =
        compiler.run({"-std=c++20", "-O2", "-w", "-fPIC", "-shared", "-fvisibility=hidden",
                      "-ffp-contract=off", "-fno-math-errno", "op.cpp", "-o", output.string()},
                     output.parent_path());
    if (result.ok()) return;
    throw Error(Exit::bad_input, fmt::format("{} does not compile:\n{}", file, first_errors(result.out)),
                "an op file defines `template <class T> void reference(...)`, and calls `exp` or `max` "
                "without `std::`");
  });
}

/// The library stays loaded, since an op may be used until the process ends.
const bounded::Entry& open_op(const std::filesystem::path& library, const std::string& file) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* entry = handle != nullptr ? dlsym(handle, "grite_op") : nullptr;
  if (entry == nullptr) {
    throw Error(
        Exit::environment, fmt::format("cannot load the compiled {}: {}", file, dlerror()),
        "the op must define each function that it calls, and the cache's file system must allow programs");
  }
  return *static_cast<const bounded::Entry*>(entry);
}

}  // namespace

std::shared_ptr<const Op> load_op(const std::string& name_or_file, const std::filesystem::path& dir,
                                  const Host& host) {
  if (auto builtin = builtin_op(name_or_file)) return builtin;
  const std::filesystem::path path = dir / name_or_file;
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) {
    throw Error(Exit::bad_input, fmt::format("`{}` is neither a built-in op nor an op file", name_or_file),
                fmt::format("the built-in ops are {}", fmt::join(builtin_op_names(), ", ")));
  }
  const std::string source = decode_source(read_source(path, name_or_file), name_or_file);
  auto op = std::make_shared<CompiledOp>(source, name_or_file);
  op->bind(open_op(compile_op(source, name_or_file, host), name_or_file));
  return op;
}

std::shared_ptr<const Op> load_op_of(const KernelFile& kernel, const std::string& chosen, const Host& host) {
  try {
    return load_op(chosen.empty() ? kernel.op : chosen, kernel.path.parent_path(), host);
  } catch (const Error& error) {
    if (error.exit() != Exit::bad_input || !chosen.empty()) throw;
    throw error_at(kernel.name, kernel.op_line, error.what(), error.hint());
  }
}

}  // namespace grite::kernels
