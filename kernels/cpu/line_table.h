#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include "kernels/backend/backend.h"

namespace grite::kernels::cpu {

/// Finds the source line of an address in a compiled candidate, with addr2line. Any thread may call.
class LineTable {
 public:
  LineTable(Environment env, std::filesystem::path module, const KernelFile& kernel);

  /// A worker marks a place in its message as ` @HEX@`. Each becomes ` on line N`, or nothing if it is not
  /// known, and the first becomes the trap's line.
  void resolve(Trap& trap);

 private:
  struct Place {
    std::string words;
    /// In the file that holds the kernel's code.
    int line = 0;
  };

  Place look_up(const std::string& address) const;

  Environment env_;
  std::filesystem::path module_;
  std::filesystem::path source_;
  /// What follows a line number of that file.
  std::string source_label_;
  std::vector<std::filesystem::path> headers_;
  std::mutex mutex_;
  std::map<std::string, Place> known_;
};

}  // namespace grite::kernels::cpu
