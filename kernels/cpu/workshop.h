#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/backend/cache.h"
#include "kernels/cpu/symbols.h"
#include "kernels/format/source_text.h"

// The steps from a kernel's text to a module for the worker.

namespace grite::kernels::cpu {

enum class Recipe : std::uint8_t {
  verdict,
  /// The same checks, with every error reported and no line table.
  batch,
  /// Quicker, since nothing is inlined. It would miss the faults of code that passes a struct, casts a
  /// pointer or relies on the convergence of a warp.
  scalar_batch,
};

/// Each module has it once.
constexpr std::string_view kAnchorSource = "extern \"C\" { GRITE_EXPORT __shared__ char grite_anchor; }\n";

/// Of `scalar_t`.
std::string type_definition(Element dtype);
/// Follows the kernel's text, and defines `entry`, which runs one thread of a launch. Errors name `file`.
std::string launcher_source(const KernelFile& kernel, const Signature& signature, Element dtype,
                            std::string_view entry, const std::filesystem::path& file);

/// Why a module that the host's compiler took is none for CUDA.
std::optional<std::string> find_flaw(const Symbols& symbols);

/// A folder with the headers that stand for CUDA's, in which the compiler runs.
class Workshop {
 public:
  Workshop(const HostCompiler& compiler, std::filesystem::path where);

  /// Changes with the headers and with the flags of Recipe::verdict.
  static const std::string& identity();

  /// With the -I and -D of `kernel`. If it succeeds, `preprocessed` gives the result.
  ProcessResult preprocess(const KernelFile& kernel, std::string_view source,
                           Recipe recipe = Recipe::verdict) const;
  std::string preprocessed() const;
  /// `code` is preprocessed and translated.
  ProcessResult compile(std::string_view code, Recipe recipe, const std::filesystem::path& output) const;

 private:
  void write(const std::filesystem::path& name, std::string_view text) const;
  ProcessResult invoke(std::initializer_list<std::string_view> flags,
                       const std::vector<std::string>& rest) const;

  const HostCompiler& compiler_;
  std::filesystem::path folder_;
};

}  // namespace grite::kernels::cpu
