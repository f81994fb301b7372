#include "harness/judge/family.h"

#include <algorithm>

#include "grite/base/error.h"
#include "grite/event/limits.h"
#include "harness/cli/git.h"
#include "kernels/format/kernel_file.h"
#include "kernels/format/source_text.h"

namespace grite::harness {
namespace {

/// One kernel, or several that are known to belong together.
struct Kin {
  std::set<std::string> kernels;
  std::set<std::string> real_files;
  /// The real files among them.
  std::set<std::string> files;
  std::set<std::string> ops;
};

/// Those that have `word`, which is quicker to see than whether they are kernels.
std::vector<kernels::KernelFile> kernels_saying(std::string_view word, const std::set<std::string>& tracked,
                                                const std::filesystem::path& root) {
  std::vector<kernels::KernelFile> found;
  for (const std::string& path : tracked) {
    try {
      if (path.ends_with(".cu") &&
          kernels::decode_source(kernels::read_source(root / path, path), path).find(word) !=
              std::string::npos)
        found.push_back(kernels::read_kernel_file(path, root, {}));
    } catch (const Error& error) {
      if (error.exit() != Exit::bad_input) throw;
    }
  }
  return found;
}

Kin kin_of(const kernels::KernelFile& kernel, const std::set<std::string>& tracked,
           const std::filesystem::path& root) {
  const auto from_root = [&](const std::filesystem::path& path) {
    return weakly_canonical(path).lexically_relative(root).string();
  };
  Kin kin{.kernels = {kernel.name}, .ops = {from_root(kernel.path.parent_path() / kernel.op)}};
  const std::string own = kernel.real_path.empty() ? kernel.name : from_root(kernel.real_path);
  if (!kernel.real_path.empty()) kin.real_files = {tracked.contains(own) ? own : ""};
  if (!tracked.contains(own)) return kin;
  kin.files = {own};
  for (const auto& [path, text] : kernel.headers) {
    if (const std::string header = from_root(path); tracked.contains(header)) kin.files.insert(header);
  }
  return kin;
}

Family family_of(const Kin& kin) {
  Family family{.path = *kin.real_files.begin(), .kernels = {kin.kernels.begin(), kin.kernels.end()}};
  std::ranges::copy_if(kin.files, std::back_inserter(family.others),
                       [&](const std::string& file) { return file != family.path; });
  std::stable_partition(family.others.begin(), family.others.end(), [&](const std::string& file) {
    return kin.real_files.contains(file) || kin.kernels.contains(file);
  });
  family.others.resize(std::min<std::size_t>(family.others.size(), limits::kPathCount - 1));
  std::ranges::sort(family.others);
  for (const auto* paths : {&kin.kernels, &kin.files, &kin.ops})
    family.read.insert(paths->begin(), paths->end());
  return family;
}

}  // namespace

std::vector<Family> find_families(const Workplace& root) {
  const std::filesystem::path dir = canonical(root.dir());
  std::set<std::string> tracked;
  for (const std::string& entry : nul_separated(root.git({"ls-files", "-z", "--stage"}))) {
    if (entry.starts_with("100")) tracked.insert(entry.substr(entry.find('\t') + 1));
  }
  if (std::ranges::all_of(kernels_saying("source:", tracked, dir),
                          [](const kernels::KernelFile& kernel) { return kernel.real_path.empty(); }))
    return {};

  std::vector<Kin> groups;
  for (const kernels::KernelFile& kernel : kernels_saying("launch:", tracked, dir)) {
    Kin kin = kin_of(kernel, tracked, dir);
    const std::set<std::string> own = kin.files;
    for (auto other = groups.begin(); other != groups.end();) {
      if (std::ranges::none_of(own, [&](const std::string& file) { return other->files.contains(file); })) {
        ++other;
        continue;
      }
      for (const auto part : {&Kin::kernels, &Kin::real_files, &Kin::files, &Kin::ops})
        (kin.*part).merge((*other).*part);
      other = groups.erase(other);
    }
    groups.push_back(std::move(kin));
  }
  std::vector<Family> families;
  for (const Kin& kin : groups) {
    if (!kin.real_files.empty()) families.push_back(family_of(kin));
  }
  return families;
}

std::optional<Family> family_with(const std::vector<Family>& families, const std::string& path) {
  for (const Family& family : families) {
    if (family.path == path ||
        std::ranges::count(family.kernels, path) + std::ranges::count(family.others, path) > 0)
      return family;
  }
  return std::nullopt;
}

}  // namespace grite::harness
