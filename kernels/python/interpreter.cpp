#include "kernels/python/interpreter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/os/process.h"
#include "kernels/backend/cache.h"

namespace grite::kernels {
namespace {

namespace fs = std::filesystem;

/// Starts of `NAME=value`.
constexpr auto kPassedOn = std::to_array<std::string_view>({"HOME=",
                                                            "USER=",
                                                            "TMPDIR=",
                                                            "XDG_CACHE_HOME=",
                                                            "CC=",
                                                            "CXX=",
                                                            "VIRTUAL_ENV=",
                                                            "CONDA_PREFIX=",
                                                            "PYTHONPATH=",
                                                            "PYTHONHOME=",
                                                            "PYTHONUSERBASE=",
                                                            "PYTHONNOUSERSITE=",
                                                            "PYTHONDONTWRITEBYTECODE=",
                                                            "PYTHONPYCACHEPREFIX=",
                                                            "PYENV_",
                                                            "CUDA_",
                                                            "NVIDIA_",
                                                            "TRITON_",
                                                            "TORCH",
                                                            "PYTORCH_",
                                                            "CUPY_",
                                                            "NUMBA_",
                                                            "JAX_",
                                                            "XLA_",
                                                            "OMP_",
                                                            "MKL_",
                                                            "OPENBLAS_"});

/// Prints how many of its arguments cannot be imported, without importing any.
constexpr const char* kProbe = R"(import sys
if sys.path[0] == "": del sys.path[0]
if sys.version_info < (3, 8): sys.exit(1)
from importlib.util import find_spec
print("lacks", sum(find_spec(name) is None for name in sys.argv[1:])))";

std::vector<std::string> pythons_in(const Environment& env) {
  std::vector<fs::path> folders;
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (!env.get(name).empty()) folders.push_back(fs::path(env.get(name)) / "bin");
  }
  const std::string path = env.get("PATH");
  for (const std::string_view folder : split(path, ':')) folders.emplace_back(folder);
  std::vector<std::string> found;
  for (const fs::path& folder : folders) {
    // Links stay as they are: a virtual environment is known by the path that starts it.
    auto program = find_program((folder / "python3").native(), fs::current_path(), env);
    if (!program) program = find_program((folder / "python").native(), fs::current_path(), env);
    if (program && std::ranges::count(found, program->native()) == 0) found.push_back(*program);
  }
  return found;
}

/// Nothing if it is no Python of 3.8 or later.
std::optional<int> count_lacking(const std::string& python, const Environment& env, std::string_view source) {
  ProcessSpec probe{.argv = {python, "-c", kProbe, "numpy"},
                    .dir = fs::current_path(),
                    .env = python_environment(env),
                    .timeout = std::chrono::seconds{30},
                    .die_with_parent = true};
  for (const std::string name : {"torch", "triton", "cupy", "jax", "numba", "ml_dtypes"}) {
    if (source.find("import " + name) != std::string_view::npos ||
        source.find("from " + name) != std::string_view::npos) {
      probe.argv.push_back(name);
    }
  }
  try {
    const ProcessResult result = run_process(probe);
    const std::string_view said = trim(result.out);
    if (result.ok() && !said.empty() && said.substr(0, said.size() - 1).ends_with("lacks "))
      return said.back() - '0';
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Environment python_environment(const Environment& env) {
  Environment passed = bare_environment(env);
  for (const std::string_view entry : env.entries()) {
    const std::string_view name = entry.substr(0, entry.find('='));
    if (std::ranges::any_of(kPassedOn, [&](std::string_view start) { return entry.starts_with(start); }))
      passed.set(name, env.get(name));
  }
  passed.set("PYTHONUTF8", "1");
  passed.set("PYTHONHASHSEED", "0");
  // Cases are small, and the judge's own threads have the cores.
  if (!passed.find("OMP_NUM_THREADS")) passed.set("OMP_NUM_THREADS", "1");
  return passed;
}

std::string find_python(const Environment& env, std::string_view source) {
  if (const std::string chosen = env.get("GRITE_PYTHON"); !chosen.empty()) {
    const std::optional<fs::path> program = find_program(chosen, fs::current_path(), env);
    if (program && count_lacking(*program, env, source)) return *program;
    throw Error(Exit::environment,
                fmt::format("GRITE_PYTHON is {}, which is {}", chosen,
                            program ? "no Python of 3.8 or later" : "no program"),
                "set it to a Python that has NumPy, or unset it");
  }
  std::string best;
  int fewest = 0;
  for (const std::string& python : pythons_in(env)) {
    const std::optional<int> lacking = count_lacking(python, env, source);
    if (lacking == 0) return python;
    if (!lacking || (!best.empty() && *lacking >= fewest)) continue;
    best = python;
    fewest = *lacking;
  }
  if (!best.empty()) return best;
  throw Error(Exit::environment,
              "a kernel in Python needs Python 3.8 or later, and there is none on the PATH",
              "install Python and NumPy, or set GRITE_PYTHON");
}

}  // namespace grite::kernels
