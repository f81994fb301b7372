#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kernels/oracle/verify.h"

namespace grite::kernels {

/// The one edit that makes a wrong kernel correct. `replace` occurs once in its file.
struct Mend {
  std::string replace;
  std::string with;
};

/// The truth about one kernel of the corpus.
struct CorpusEntry {
  /// From the corpus's folder, and absolute.
  std::string file;
  std::filesystem::path path;
  std::string op;
  /// `pass`, or the name of its fault.
  std::string verdict;
  /// Its bug; or, of a correct kernel, how it is written.
  std::string note;
  bool published = false;
  /// For a fault that only the CPU is sure to see: what a GPU alone may say. Otherwise empty.
  std::vector<std::string> gpu_alone;
  std::optional<Mend> mend;

  bool correct() const { return verdict == "pass"; }
  bool accepts(const std::string& outcome, BackendChoice backend) const;

  KernelFile read() const;
  /// As if its file held `source`.
  KernelFile with_source(const std::string& source) const;
  /// Requires `mend`.
  KernelFile mended() const;
};

/// The entries of `folder`/manifest.json.
std::vector<CorpusEntry> read_manifest(const std::filesystem::path& folder);

/// A verdict in the manifest's words.
std::string outcome_of(const Verdict& verdict);

}  // namespace grite::kernels
