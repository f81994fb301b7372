#include "kernels/study/subjects.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "grite/base/json_fwd.h"
#include "grite/base/text.h"
#include "kernels/format/source_text.h"

namespace grite::kernels {
namespace {

namespace fs = std::filesystem;

constexpr const char* kManifestHint =
    R"(a manifest is {"kernels": [{"file": "a.cu", "verdict": "pass"}, {"file": "b.cu", "verdict": "fail"}]})";
constexpr const char* kMetadataHint = "docs/kernel-studies.md lists what is read from it";

/// Calls `read` with the file's JSON, and names the file if that is not as `read` expects.
void read_json(const fs::path& path, const char* hint, const std::function<void(const Json&)>& read) {
  try {
    read(Json::parse(decode_source(read_source(path, path), path)));
  } catch (const Json::exception& fault) {
    const std::string_view text = fault.what();
    throw error_at(path.string(), 0, text.substr(text.find(' ') + 1), hint);
  }
}

fs::path resolved(const fs::path& path) {
  std::error_code fault;
  const fs::path real = fs::weakly_canonical(path, fault);
  return fault ? path.lexically_normal() : real;
}

bool covers(const fs::path& outer, const fs::path& inner) {
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

bool is_file(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

void read_tolerances(const Json& entry, const fs::path& source, Subject& subject) {
  static const std::map<std::string, Element> kNumpyNames{
      {"float32", Element::f32}, {"float16", Element::f16}, {"bfloat16", Element::bf16}};
  for (const auto& [name, tolerance] : entry.value("tolerances", std::map<std::string, double>())) {
    const auto dtype = kNumpyNames.contains(name) ? kNumpyNames.at(name) : parse_element(name);
    if (name == "float64") continue;
    if (!dtype || tolerance < 0) {
      throw error_at(source.string(), 0, fmt::format("`{}: {}` is no tolerance of a dtype", name, tolerance),
                     R"(write "tolerances": {"f32": 1e-4, "f16": 0.05})");
    }
    subject.tolerances[*dtype] = tolerance;
  }
}

/// Returns false for a meta.json of some other kind.
bool read_gpuemu_metadata(const fs::path& path, Subject& subject) {
  read_json(path, kMetadataHint, [&](const Json& meta) {
    if (!meta.contains("name") || !meta.contains("input_names")) return;
    // The corpus's own analysis tells its seeded bugs by this word.
    const bool is_buggy = meta.at("name").get<std::string>().find("buggy") != std::string::npos;
    subject.label = is_buggy ? Label::wrong : Label::correct;
    read_tolerances(meta, path, subject);
    for (const Json& dim : meta.value(Json::json_pointer("/op_schema/dims"), Json::array())) {
      auto sizes = dim.value("candidates", std::vector<std::int32_t>());
      if (!sizes.empty()) subject.sizes[dim.at("name")] = std::move(sizes);
    }
  });
  return subject.label != Label::none;
}

Label label_of_verdict(const std::string& verdict, const fs::path& manifest) {
  if (verdict == "pass") return Label::correct;
  bool is_failure = verdict == "fail";
  for (int fault = 0; fault <= static_cast<int>(Fault::compile_error); ++fault)
    is_failure |= verdict == name_of(static_cast<Fault>(fault));
  if (is_failure) return Label::wrong;
  throw error_at(manifest.string(), 0, fmt::format("the verdict `{}` is not pass, fail or a fault", verdict),
                 kManifestHint);
}

/// Reads each manifest once.
class Manifests {
 public:
  Subject entry_for(const fs::path& file) {
    for (fs::path folder = file; folder != folder.parent_path();) {
      folder = folder.parent_path();
      if (visited_.insert(folder).second) read(folder / "manifest.json");
      if (const auto found = entries_.find({folder, file}); found != entries_.end()) return found->second;
    }
    return {};
  }

 private:
  /// Many tools have a manifest.json, and those without the word are left alone. An empty one is an error.
  void read(const fs::path& path) {
    try {
      if (!is_file(path)) return;
      const std::string text = decode_source(read_source(path, path), path);
      if (!trim(text).empty() && text.find("kernels") == std::string::npos) return;
    } catch (const Error&) {
      return;
    }
    read_json(path, kManifestHint, [&](const Json& manifest) {
      if (!manifest.contains("kernels")) return;
      for (const Json& entry : manifest.at("kernels")) {
        const fs::path file = resolved(path.parent_path() / entry.at("file").get<std::string>());
        Subject& subject = entries_[{path.parent_path(), file}];
        subject.label = label_of_verdict(entry.at("verdict"), path);
        read_tolerances(entry, path, subject);
      }
    });
  }

  std::set<fs::path> visited_;
  /// By the manifest's folder and the kernel.
  std::map<std::pair<fs::path, fs::path>, Subject> entries_;
};

/// Sorted so that a path comes before those below it.
std::map<fs::path, Label> resolve_labels(std::span<const LabelledPath> labelled, const fs::path& cwd) {
  std::map<fs::path, Label> labels;
  for (const auto& [path, label] : labelled) {
    if (labels.emplace(resolved(cwd / path), label).first->second != label) {
      throw Error(Exit::bad_input, fmt::format("{} is labelled both correct and wrong", path),
                  "name it with only one of --correct and --wrong");
    }
  }
  return labels;
}

}  // namespace

std::string_view name_of(Label label) {
  if (label == Label::none) return "";
  return label == Label::correct ? "correct" : "wrong";
}

std::vector<Subject> describe_subjects(std::span<const std::string> files,
                                       std::span<const LabelledPath> labelled, const fs::path& cwd) {
  const std::map<fs::path, Label> labels = resolve_labels(labelled, cwd);
  Manifests manifests;
  std::vector<Subject> subjects;
  std::vector<fs::path> places;
  for (const std::string& file : files) {
    const fs::path path = resolved(cwd / file);
    // A gpuemu kernel goes by the name of its folder.
    const fs::path place = path.filename() == "kernel.py" ? path.parent_path() : path;
    if (std::ranges::count(places, place) > 0) continue;
    places.push_back(place);

    Subject& subject = subjects.emplace_back();
    const fs::path meta = (path.extension() == ".py" ? path.parent_path() : path) / "meta.json";
    if (!is_file(meta) || !read_gpuemu_metadata(meta, subject)) subject = manifests.entry_for(path);
    subject.file = file;
    for (const auto& [outer, label] : labels) {
      if (covers(outer, path)) subject.label = label;
    }
  }

  fs::path shared = places.empty() ? fs::path() : places.front().parent_path();
  for (const fs::path& place : places) {
    while (!covers(shared, place.parent_path())) shared = shared.parent_path();
  }
  for (std::size_t i = 0; i < subjects.size(); ++i) subjects[i].name = places[i].lexically_relative(shared);
  return subjects;
}

std::vector<std::string> published_twins(const fs::path& corpus) {
  std::vector<std::string> files;
  read_json(corpus / "manifest.json", kManifestHint, [&](const Json& manifest) {
    for (const Json& entry : manifest.at("kernels")) {
      if (entry.value("published", false)) files.push_back(corpus / entry.at("file").get<std::string>());
    }
  });
  return files;
}

}  // namespace grite::kernels
