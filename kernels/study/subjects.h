#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "kernels/ops/strategies.h"

// What is known of a study's kernels beforehand. Failures throw Error (bad input).

namespace grite::kernels {

enum class Label : std::uint8_t { none, correct, wrong };

/// `correct`, `wrong`, or empty.
std::string_view name_of(Label label);

struct Subject {
  /// As the user named it.
  std::string file;
  /// For tables: without the folders that all the subjects share.
  std::string name;
  Label label = Label::none;
  /// Absolute, by dtype. Where there is none, the published one for the op holds.
  std::map<Element, double> tolerances;
  SizeChoices sizes;
};

/// A file, or a folder for all below it, that the command line labels.
struct LabelledPath {
  std::string path;
  Label label = Label::none;
};

/// A label comes from the longest of `labelled` that covers the file, else from a gpuemu meta.json beside it,
/// else from the nearest manifest.json above it that lists it. A file that is named twice counts once.
std::vector<Subject> describe_subjects(std::span<const std::string> files,
                                       std::span<const LabelledPath> labelled,
                                       const std::filesystem::path& cwd);

/// The files of the manifest in `corpus` that have a twin in the published corpus.
std::vector<std::string> published_twins(const std::filesystem::path& corpus);

}  // namespace grite::kernels
