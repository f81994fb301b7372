#include "kernels/gpu/toolkit.h"

#include <algorithm>
#include <functional>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/os/process.h"
#include "kernels/gpu/shared_library.h"

namespace grite::kernels::gpu {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// The highest version first.
Paths children(const fs::path& folder, std::string_view prefix) {
  Paths found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().native().starts_with(prefix)) found.push_back(entry.path());
  }
  std::ranges::sort(found, std::greater{});
  return found;
}

Paths python_prefixes(const Environment& env) {
  Paths prefixes{env.get("VIRTUAL_ENV"), env.get("CONDA_PREFIX")};
  if (const auto python = find_program("python3", "/", env))
    prefixes.push_back(python->parent_path().parent_path());
  prefixes.insert(prefixes.end(), {fs::path(env.get("HOME")) / ".local", "/usr/local", "/usr"});
  std::erase_if(prefixes, std::mem_fn(&fs::path::is_relative));
  return prefixes;
}

Paths library_folders(const Environment& env) {
  Paths folders;
  const auto add_root = [&](const fs::path& root) {
    folders.insert(folders.end(), {root / "lib64", root / "lib"});
  };
  add_root(env.get("CUDA_HOME"));
  add_root(env.get("CUDA_PATH"));
  for (const std::string_view folder : split(env.find("LD_LIBRARY_PATH").value_or(""), ':'))
    folders.emplace_back(folder);
  add_root(env.get("CONDA_PREFIX"));
  add_root("/usr/local/cuda");
  for (const fs::path& root : children("/usr/local", "cuda-")) add_root(root);
  add_root("/opt/cuda");
  for (const fs::path& prefix : python_prefixes(env)) {
    for (const fs::path& python : children(prefix / "lib", "python3")) {
      for (const char* packages : {"site-packages", "dist-packages"}) {
        for (const fs::path& wheel : children(python / packages / "nvidia", "cu"))
          folders.push_back(wheel / "lib");
      }
    }
  }
  std::erase_if(folders, std::mem_fn(&fs::path::is_relative));
  return folders;
}

/// The layouts are those of the Toolkit, of CUDA 12's wheels, and of Debian.
Toolkit with_headers(const fs::path& nvrtc) {
  Toolkit toolkit{fs::weakly_canonical(nvrtc)};
  const fs::path root = toolkit.nvrtc.parent_path().parent_path();
  const fs::path above = root.parent_path();
  for (const fs::path& include : {root / "include", above / "cuda_runtime/include", above / "include"}) {
    if (!is_there(include / "cuda_fp16.h")) continue;
    toolkit.include_dirs = {include, include / "cccl", above / "cuda_cccl/include",
                            above / "cuda_nvcc/include"};
    std::erase_if(toolkit.include_dirs, std::not_fn(is_there));
    break;
  }
  return toolkit;
}

std::vector<std::string> library_names(int driver_major) {
  constexpr int kOldestMajor = 12;
  std::vector<std::string> names;
  for (int major = driver_major; major >= kOldestMajor; --major)
    names.push_back("libnvrtc.so." + std::to_string(major));
  return names;
}

std::optional<fs::path> ask_loader(const std::string& name) {
  try {
    return SharedLibrary(name).path();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<Toolkit> find_toolkit(const Environment& env, int driver_major) {
  std::optional<Toolkit> best;
  const auto is_complete = [&](const fs::path& nvrtc) {
    Toolkit toolkit = with_headers(nvrtc);
    if (!best || !toolkit.include_dirs.empty()) best = std::move(toolkit);
    return !best->include_dirs.empty();
  };
  const std::vector<std::string> names = library_names(driver_major);
  for (const fs::path& folder : library_folders(env)) {
    for (const std::string& name : names) {
      if (is_there(folder / name) && is_complete(folder / name)) return best;
    }
  }
  for (const std::string& name : names) {
    if (const auto path = ask_loader(name); path && is_complete(*path)) return best;
  }
  return best;
}

}  // namespace grite::kernels::gpu
