#include "harness/judge/conventions.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/base/secrets.h"
#include "grite/base/text.h"
#include "grite/host/git.h"
#include "grite/os/file.h"

namespace grite::harness {
namespace {

constexpr std::string_view kBaseLine = "\n\nBase: ";

bool is_plain_path(std::string_view path) {
  const std::string framed = fmt::format("/{}/", path);
  return std::ranges::none_of(std::array{"//", "/./", "/../"},
                              [&](const char* part) { return framed.find(part) != std::string::npos; });
}

/// A task's path is a glob, in which a file's own name must stand for itself.
std::string glob_of(std::string_view path) {
  std::string glob;
  for (const char c : path) {
    if (std::string_view("*?[]{}\\").find(c) != std::string_view::npos) glob += '\\';
    glob += c;
  }
  return glob;
}

std::string path_of_glob(std::string_view glob) {
  std::string path;
  for (std::size_t i = 0; i < glob.size(); ++i)
    path += glob[glob[i] == '\\' && i + 1 < glob.size() ? ++i : i];
  return path;
}

std::string text_member(const Json& object, const char* name) {
  const auto member = object.find(name);
  return member != object.end() && member->is_string() ? member->get<std::string>() : "";
}

}  // namespace

std::vector<std::string> Original::paths() const {
  std::vector<std::string> all = others;
  all.insert(all.begin(), path);
  return all;
}

bool is_built_in(std::string_view check) {
  return check == kOracleCheck || check == kFasterCheck;
}

void write_texts(const std::filesystem::path& root, const Texts& texts) {
  for (const auto& [path, text] : texts) {
    const std::filesystem::path file = root / path;
    write_all(open_file(file, O_WRONLY | O_TRUNC | O_NOFOLLOW).get(), text, file);
  }
}

std::string check_argument(std::string_view check, const Original& original) {
  return is_built_in(check) ? original.base + ":" + original.path : original.path;
}

std::optional<Original> parse_original(std::string_view argument) {
  const std::size_t colon = argument.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  Original original{std::string(argument.substr(0, colon)), std::string(argument.substr(colon + 1))};
  if (!is_object_id(original.base) || !is_plain_path(original.path)) return std::nullopt;
  return original;
}

std::vector<std::string> create_arguments(const Original& original, std::string_view check,
                                          std::string_view run_label, std::string_view title,
                                          std::string_view report) {
  std::vector<std::string> words = {
      "task",        "create",
      "--title",     mask_secrets(title),
      "--body",      fmt::format("{}{}{}", mask_secrets(trim(report)), kBaseLine, original.base),
      "--label",     std::string(kRepairLabel),
      "--label",     std::string(run_label),
      "--path",      glob_of(original.path),
      "--check",     std::string(check),
      "--check-arg", check_argument(check, original)};
  for (const std::string& other : original.others) words.insert(words.end(), {"--path", glob_of(other)});
  return words;
}

std::optional<RepairTask> read_repair_task(const Json& shown) {
  const Json& events = shown.at("events");
  const auto create =
      std::ranges::find_if(events, [](const Json& event) { return event.at("kind") == "create"; });
  if (create == events.end()) return std::nullopt;
  const Json& created = create->at("data");
  const Json& now = shown.at("task");
  RepairTask task{.id = now.at("id"),
                  .check = text_member(created, "check"),
                  .argument = text_member(created, "check_arg"),
                  .report = text_member(created, "body"),
                  .labels = created.value("labels", std::vector<std::string>()),
                  .closed = now.at("state") == "closed",
                  .submitted = !now.at("submitted").is_null()};
  task.check_changed =
      text_member(now, "check") != task.check || text_member(now, "check_arg") != task.argument;

  std::string base;
  if (const std::size_t line = task.report.rfind(kBaseLine); line != std::string::npos) {
    base = trim(std::string_view(task.report).substr(line + kBaseLine.size()));
    task.report.erase(line);
  }
  const auto original = parse_original(is_built_in(task.check) ? task.argument : base + ":" + task.argument);
  if (!original || task.check.empty()) return std::nullopt;
  task.original = *original;
  for (const std::string& glob : created.value("paths", std::vector<std::string>())) {
    const std::string path = path_of_glob(glob);
    if (task.check == kOracleCheck && path != original->path && is_plain_path(path))
      task.original.others.push_back(path);
  }
  std::ranges::sort(task.original.others);
  return task;
}

std::string last_case_in(std::string_view report) {
  constexpr std::string_view kFlag = " --case ";
  const std::size_t flag = report.rfind(kFlag);
  if (flag == std::string_view::npos) return "";
  report.remove_prefix(flag + kFlag.size());
  return std::string(report.substr(0, report.find_first_of(" \n`")));
}

std::optional<std::string> reported_case(std::string_view report, std::string_view kernel) {
  const std::string text = fmt::format("\n{}", report);
  const std::string opening = fmt::format("\n{}{}", kernel, kFailsTheOracle);
  const std::size_t start = text.find(opening);
  if (start == std::string::npos) return std::nullopt;
  const std::string_view rest = std::string_view(text).substr(start + opening.size());
  return last_case_in(rest.substr(0, rest.find(kFailsTheOracle)));
}

std::string fix_message(std::string_view subject, std::string_view task, std::string_view verification) {
  return fmt::format("{}\n\n{}: {}\n{}: {}\n", subject, kTaskTrailer, task, kVerificationTrailer,
                     verification);
}

}  // namespace grite::harness
