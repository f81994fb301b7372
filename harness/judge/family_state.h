#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/judge/contract.h"
#include "harness/judge/family.h"

namespace grite::harness {

/// A family's kernels at one state of its files, and what a fix must leave as it is.
class FamilyState {
 public:
  /// Reads the files as they are now. Throws Error (bad input).
  FamilyState(const Family& family, const std::filesystem::path& root);

  /// They compile as they should only while the files are as they were read.
  const std::map<std::string, kernels::KernelFile>& kernels() const { return kernels_; }

  /// The kernels whose launches reach other code in `later`.
  std::vector<std::string> changed_in(const FamilyState& later) const;
  /// Nothing if `later` differs only in macros, includes, comments outside host functions, and device code
  /// that a launch reaches or that is new.
  std::optional<Refusal> trespass_in(const FamilyState& later) const;

 private:
  struct Part {
    std::string name;
    std::size_t begin = 0;
    std::size_t end = 0;
    bool is_host = false;
    bool reached = false;
  };
  struct File {
    std::string text;
    std::vector<Part> parts;

    /// Its host functions, and then its lines of code, less the declarations that are `open`.
    std::vector<std::string> fixed_parts(const std::set<std::string>& open) const;
  };

  std::map<std::string, kernels::KernelFile> kernels_;
  /// For each kernel, what its verdict depends on.
  std::map<std::string, std::string> code_;
  std::map<std::string, File> files_;
};

}  // namespace grite::harness
