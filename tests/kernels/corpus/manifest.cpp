#include "tests/kernels/corpus/manifest.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/os/file.h"

namespace grite::kernels {

bool CorpusEntry::accepts(const std::string& outcome, BackendChoice backend) const {
  if (backend != BackendChoice::gpu || gpu_alone.empty()) return outcome == verdict;
  return std::ranges::find(gpu_alone, outcome) != gpu_alone.end();
}

KernelFile CorpusEntry::read() const {
  return with_source(read_file(path));
}

KernelFile CorpusEntry::with_source(const std::string& source) const {
  return parse_kernel_file(source, file, path, {});
}

KernelFile CorpusEntry::mended() const {
  if (!mend) throw Error(Exit::bad_input, "the manifest has no mend for " + file);
  std::string source = read_file(path);
  return with_source(source.replace(source.find(mend->replace), mend->replace.size(), mend->with));
}

std::vector<CorpusEntry> read_manifest(const std::filesystem::path& folder) {
  const Json manifest = Json::parse(read_file(folder / "manifest.json"));
  std::vector<CorpusEntry> entries;
  for (const Json& row : manifest.at("kernels")) {
    CorpusEntry entry{.file = row.at("file"), .op = row.at("op"), .verdict = row.at("verdict")};
    entry.path = std::filesystem::absolute(folder / entry.file);
    entry.note = row.at(entry.correct() ? "form" : "bug");
    entry.published = row.at("published");
    if (row.value("cpu_only", false)) row.at("gpu_alone").get_to(entry.gpu_alone);
    if (row.contains("mend")) entry.mend = Mend{row.at("mend").at("replace"), row.at("mend").at("with")};
    entries.push_back(std::move(entry));
  }
  return entries;
}

std::string outcome_of(const Verdict& verdict) {
  return std::string(verdict.failure ? name_of(verdict.failure->fault) : "pass");
}

}  // namespace grite::kernels
