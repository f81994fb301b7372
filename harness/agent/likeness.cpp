#include "harness/agent/likeness.h"

#include <fmt/format.h>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/backend/backend.h"

namespace grite::harness {
namespace {

constexpr std::size_t kSymptomLines = 4;

std::optional<kernels::KernelFile> kernel_of(const RepairTask& task, const std::filesystem::path& root) {
  try {
    return kernels::read_kernel_file(task.original.path, root, {});
  } catch (const Error& error) {
    if (error.exit() != Exit::bad_input) throw;
    return std::nullopt;
  }
}

/// The one that the report names first, as a word of its own.
std::optional<std::string_view> fault_named_in(std::string_view report) {
  for (const std::string_view line : split(report, '\n')) {
    for (std::string_view word : split(line, ' ')) {
      word = word.substr(0, word.find_first_of(":,"));
      for (int fault = 0; fault <= static_cast<int>(kernels::Fault::compile_error); ++fault) {
        if (word == name_of(static_cast<kernels::Fault>(fault))) return word;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Likeness likeness_of(const RepairTask& task, const std::filesystem::path& root) {
  std::vector<std::string_view> lines = split(task.report, '\n');
  lines.resize(std::min(lines.size(), kSymptomLines));
  Likeness likeness{.symptom = fmt::format("{}", fmt::join(lines, "\n")),
                    .source = read_file(root / task.original.path)};
  if (!is_built_in(task.check)) {
    likeness.tags.push_back("check:" + task.check);
    return likeness;
  }
  if (const auto kernel = kernel_of(task, root)) likeness.tags.push_back("op:" + kernel->op);
  if (const auto fault = fault_named_in(task.report))
    likeness.tags.push_back(fmt::format("fault:{}", *fault));
  return likeness;
}

std::string judge_of(const RepairTask& task, const Plan& plan, const std::filesystem::path& root) {
  std::string description = fmt::format("{}\n{}\n", task.check, task.original.path);
  const auto kernel = is_built_in(task.check) ? kernel_of(task, root) : std::nullopt;
  // A family has several kernels, and Python may import any file.
  if (!kernel || kernel->python || !task.original.others.empty())
    return judge_tag(description + task.original.base + plan.check_command);
  description += kernel->source;
  for (const auto& [path, text] : kernel->headers) description += text;
  if (const auto op = kernel->path.parent_path() / kernel->op; std::filesystem::is_regular_file(op))
    description += read_file(op);
  return judge_tag(description);
}

}  // namespace grite::harness
