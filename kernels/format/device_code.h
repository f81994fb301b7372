#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/error.h"
#include "kernels/format/kernel_file.h"

namespace grite::kernels {

/// What `#if` sees, and what device code may use. The default is the CPU back end.
struct Platform {
  bool is_gpu = false;
  int architecture = 80;
  int cuda_major = 12;
  int cuda_minor = 0;
};

/// A library or a feature that device code uses and a platform does not have.
struct Lack {
  enum class Remedy : std::uint8_t { none, gpu, include };

  std::string title;
  Remedy remedy = Remedy::none;
};

/// For a kernel that uses `feature`, which the CPU back end does not have.
Error needs_gpu(const KernelFile& kernel, std::string_view feature);

/// The text that a back end compiles for a kernel.
class DeviceCode {
 public:
  /// Without a `source:` line, that is the kernel's own. Throws Error (environment) if it is plain that the
  /// kernel needs what `platform` lacks.
  DeviceCode(const KernelFile& kernel, const Platform& platform);

  const std::string& text() const { return extraction_.text; }

  /// What a compiler `said` of the text, with the real file named as the user would. Throws Error
  /// (environment) if the first error comes from a library or header that is absent.
  std::string explain(std::string said) const;

  struct Extraction {
    std::string text;
    /// Of a launched function itself, with its name.
    std::optional<std::pair<std::string, Lack>> need;
    /// Names that the text uses and does not define.
    std::map<std::string, Lack> lacking;
    /// Those that the text includes.
    std::vector<std::string> libraries;
    /// Headers that were not found, and libraries that `using namespace` opens in vain.
    std::vector<Lack> unseen;
    std::set<std::string> declared;
  };

 private:
  const KernelFile& kernel_;
  Extraction extraction_;
};

}  // namespace grite::kernels
