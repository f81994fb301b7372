#include "grite/commands/import_offers.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "grite/base/text.h"
#include "grite/commands/files.h"
#include "grite/commands/render.h"
#include "grite/import/beads_record.h"
#include "grite/import/rust_export.h"
#include "grite/import/rust_importer.h"
#include "grite/import/rust_remote.h"

namespace grite {
namespace {

bool was_imported(Context& context, std::string_view format) {
  bool found = false;
  context.engine().read([&](const View& view) {
    view.each_event({.kinds = {"import"}}, [&](const Event& event) {
      const auto* summary = event.as<Import>();
      found = found || (summary != nullptr && summary->format == format);
    });
  });
  return found;
}

/// Empty unless it is a plain file that can be read.
std::string start_of_file(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!is_regular_file(file, ignored)) return {};
  std::string start(std::size_t{256} << 10U, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(start.data(), std::ssize(start));
  start.resize(stream.gcount());
  return start;
}

std::vector<std::filesystem::path> sorted_entries(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::vector<std::filesystem::path> entries;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
    entries.push_back(entry.path());
  std::ranges::sort(entries);
  return entries;
}

/// beads also keeps templates, deletions and the sides of a merge, such as `beads.left.jsonl`, as JSON lines.
bool looks_like_beads_issues(const std::filesystem::path& file) {
  const std::filesystem::path stem = file.stem();
  return file.extension() == ".jsonl" && !stem.has_extension() && stem != "molecules" &&
         stem != "sync_base" && start_of_file(file).find(R"("title")") != std::string::npos;
}

std::optional<std::filesystem::path> beads_issues_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> names = {"issues.jsonl", "beads.jsonl"};
  const SortedJson metadata = SortedJson::parse(start_of_file(folder / "metadata.json"), nullptr, false);
  if (const auto name = metadata.find("jsonl_export"); name != metadata.end() && name->is_string())
    names.insert(names.begin(), std::filesystem::path(name->get<std::string>()).filename());
  for (const std::filesystem::path& name : names) {
    if (!trim(start_of_file(folder / name)).empty()) return folder / name;
  }
  const std::vector<std::filesystem::path> entries = sorted_entries(folder);
  const auto other = std::ranges::find_if(entries, looks_like_beads_issues);
  return other == entries.end() ? std::nullopt : std::optional(*other);
}

bool is_beads_database(const std::filesystem::path& entry) {
  return entry.extension() == ".db" || entry.filename() == "dolt" || entry.filename() == "embeddeddolt";
}

/// What leads a command line to the folder that -C named.
std::string change_of_folder(const Context& context) {
  return context.cwd() != context.invocation().cwd
             ? "cd " + shell_word(to_utf8(context.cwd().string())) + " && "
             : "";
}

std::optional<ImportOffer> beads_offer(Context& context, const std::filesystem::path& work_tree) {
  const std::filesystem::path folder = work_tree / ".beads";
  const auto from_here = [&](const std::filesystem::path& path) {
    std::error_code ignored;
    return to_utf8(path.lexically_proximate(weakly_canonical(context.cwd(), ignored)).string());
  };
  if (const auto file = beads_issues_in(folder)) {
    return ImportOffer{ImportOffer::Kind::beads_file, std::string(kBeads), from_here(*file),
                       "grite import " + shell_word(from_here(*file)), *file};
  }
  if (std::ranges::none_of(sorted_entries(folder), is_beads_database)) return std::nullopt;
  return ImportOffer{
      ImportOffer::Kind::beads_database, std::string(kBeads), from_here(folder),
      fmt::format("bd export -o {0} && grite import {0}", shell_word(from_here(folder / "issues.jsonl")))};
}

/// A `.beads` that is not committed is only in the main worktree.
std::optional<ImportOffer> beads_offer(Context& context) {
  const Repository& repository = context.repository();
  if (repository.work_tree.empty()) return std::nullopt;
  std::optional<ImportOffer> offer = beads_offer(context, repository.work_tree);
  if (!offer && !repository.worktree.empty() && repository.common_dir.filename() == ".git")
    offer = beads_offer(context, repository.common_dir.parent_path());
  return offer;
}

RustSource own_rust_source(const Context& context) {
  return {context.cwd(), context.cwd(), context.env()};
}

std::optional<ImportOffer> rust_offer(Context& context) {
  const std::string command = fmt::format("grite import --format {} .", kRustGrite);
  if (has_rust_log(own_rust_source(context)))
    return ImportOffer{ImportOffer::Kind::rust_log, std::string(kRustGrite), std::string(kRustLogRef),
                       command};
  const Caller& caller = context.caller();
  if (caller.offline || !caller.remote ||
      !remote_has_rust_log(context.repository(), context.settings(), context.env())) {
    return std::nullopt;
  }
  const std::string remote = caller.remote->name();
  return ImportOffer{ImportOffer::Kind::remote_rust_log, std::string(kRustGrite),
                     fmt::format("{} on {}", kRustLogRef, remote),
                     fmt::format("git fetch {0} {1}:{1} && {2}", shell_word(remote), kRustLogRef, command)};
}

}  // namespace

std::vector<ImportOffer> find_import_offers(Context& context) {
  std::vector<ImportOffer> offers;
  if (auto offer = beads_offer(context); offer && !was_imported(context, kBeads)) offers.push_back(*offer);
  if (!was_imported(context, kRustGrite)) {
    if (auto offer = rust_offer(context)) offers.push_back(*offer);
  }
  for (ImportOffer& offer : offers) offer.command.insert(0, change_of_folder(context));
  return offers;
}

ImportReport accept_import_offer(Context& context, const ImportOffer& offer) {
  Engine& engine = context.engine();
  Caller& caller = context.caller();
  if (offer.kind == ImportOffer::Kind::rust_log)
    return import_rust_log(engine, caller, own_rust_source(context), false, context.now());
  if (offer.kind == ImportOffer::Kind::remote_rust_log) {
    return import_remote_rust_log(engine, caller, context.repository(), context.settings(), context.env(),
                                  context.now());
  }
  return import_file(engine, caller, read_argument_file(context, offer.file, kImportLimit),
                     {.file_name = to_utf8(offer.file.filename().string()), .format = offer.format},
                     context.now());
}

}  // namespace grite
