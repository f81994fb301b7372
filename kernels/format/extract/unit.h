#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernels/format/device_code.h"
#include "kernels/format/extract/expander.h"

namespace grite::kernels::extract {

/// A file and its local headers, preprocessed.
struct Unit {
  struct File {
    std::filesystem::path path;
    std::string text;
  };
  /// An `#include` that was not read.
  struct Include {
    std::string name;
    /// In a folder of -I.
    bool is_found = false;
  };

  /// Place::file counts these.
  std::vector<File> files;
  /// What a compiler would refuse is an `#error` here.
  Pieces pieces;
  std::vector<Include> includes;
  /// With the macros that hold at the end.
  Expander expander;
};

/// Of the real file of `kernel`, as if its `source:` line were an `#include`. A local header's text is that
/// of the kernel's `headers`, its overrides or the disk. Throws Error (bad input) past the limits.
Unit read_unit(const KernelFile& kernel, const Platform& platform);

/// An `#error` line.
Piece complaint(const Place& place, std::string_view cause);

}  // namespace grite::kernels::extract
