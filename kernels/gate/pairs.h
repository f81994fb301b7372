#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kernels/format/kernel_file.h"

namespace grite::kernels::gate {

/// Two versions of a kernel. Pairs may share one.
struct Pair {
  /// `bug`: a correct kernel and a wrong one. `form`: two correct kernels of one op. `given`: two named
  /// files.
  std::string kind;
  std::shared_ptr<const KernelFile> before;
  std::shared_ptr<const KernelFile> after;
  /// Why it must not run at a large shape, or empty.
  std::string hazard;
};

/// From a folder's `manifest.json`, as docs/kernel-gate.md describes it: each wrong kernel after its mend, or
/// else after the first correct kernel of its op; and each further correct kernel after that first. `name` is
/// the folder as the user named it, from `cwd`. Throws Error (bad input).
std::vector<Pair> pairs_of_manifest(const std::string& name, const std::filesystem::path& cwd,
                                    const SourceOptions& options);

}  // namespace grite::kernels::gate
