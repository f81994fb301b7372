#include <fmt/format.h>

#include "grite/base/text.h"
#include "grite/commands/bundle_import.h"
#include "grite/commands/files.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"
#include "grite/import/importer.h"
#include "grite/import/lockfile_importer.h"
#include "grite/import/rust_export.h"
#include "grite/import/rust_importer.h"
#include "grite/log/bundle.h"

namespace grite {
namespace {

ImportReport import_backlog(Context& context) {
  const Arguments& args = context.args();
  if (args.has("--dir")) {
    throw Error(Exit::bad_input, "--dir names a folder of lock files, so it needs --format lockfiles",
                "for example: grite import --format lockfiles --dir current_tasks REPO");
  }
  const std::string name = args.get("file");
  const RustSource source{context.cwd() / name, context.cwd(), context.env()};
  if (name != "-" && is_rust_log_source(source, args.get("--format")))
    return import_rust_log(context.engine(), context.caller(), source, args.has("--skip-invalid"),
                           context.now(), args.has("--allow-secret"));
  const std::string bytes = read_argument_file(context, name, kImportLimit);
  if (args.has("--format") ? args.get("--format") == "bundle" : is_bundle(bytes))
    return import_bundle(context, bytes);
  const ImportOptions options{
      .file_name = name == "-" ? "standard input" : to_utf8(std::filesystem::path(name).filename().string()),
      .format = args.get("--format"),
      .skip_invalid = args.has("--skip-invalid"),
      .source = args.get("--source"),
      .date_order = args.get("--date-order"),
      .allow_secret = args.has("--allow-secret")};
  return import_file(context.engine(), context.caller(), bytes, options, context.now());
}

ImportReport import_claim_history(Context& context) {
  const Arguments& args = context.args();
  if (!args.has("--dir")) {
    throw Error(Exit::bad_input,
                "--format lockfiles needs --dir, the folder that the lock files are committed to",
                "for example: grite import --format lockfiles --dir current_tasks REPO");
  }
  const FolderHistory history =
      read_folder_history(context.cwd() / args.get("file"), args.get("--dir"), context.env());
  return import_lockfiles(context.engine(), context.caller(), history);
}

Reply import_tasks(Context& context) {
  context.need_own_process();
  ImportReport report =
      context.args().get("--format") == kLockfiles ? import_claim_history(context) : import_backlog(context);
  for (std::string& warning : report.warnings) context.warn(std::move(warning));
  return {.data = {{"format", report.format},
                   {"created", report.created},
                   {"updated", report.updated},
                   {"unchanged", report.unchanged},
                   {"deferred", report.deferred},
                   {"skipped", report.skipped}}};
}

void render_imported(const Json& data, Page& page) {
  const std::string format = data.at("format");
  const bool claims = format == kLockfiles;
  const auto skipped = static_cast<std::int64_t>(data.at("skipped").size());
  page.line(
      {{"Imported", Style::good},
       {fmt::format(" from {}: {} created, {} updated, {} unchanged", format,
                    counted(data.at("created"), claims ? "claim" : "task"), data.at("updated").dump(),
                    data.at("unchanged").dump())},
       {skipped > 0 ? fmt::format(", {} skipped", counted(skipped, format == kRustGrite ? "part" : "line"))
                    : "",
        Style::warning}});
  if (data.at("deferred") > 0) {
    page.hint(fmt::format("{} came in deferred, and will wait for `grite task undefer ID`",
                          counted(data.at("deferred"), "task")));
  }
  if (data.at("created") > 0) {
    page.hint(claims ? "`grite mine` shows what went wrong among them"
                     : "`grite task list --ready` shows what can be claimed");
  }
}

}  // namespace

std::vector<Command> import_commands() {
  return {
      {.name = "import",
       .summary = "Bring in the backlog of another tool, or a history of lock files",
       .description =
           "It imports all of the file or nothing, and an error names the line at fault. The original ids "
           "still name their tasks. Importing a file again, in any clone, makes no second copy. With "
           "--format lockfiles, FILE is a git repository: each file ever committed to --dir is a claim, and "
           "its deletion the release.",
       .parameters = {{"file", Type::file, "FILE",
                       "The file, or - for standard input; for lockfiles or grite-rs, a repository",
                       Occurs::once},
                      {"--format", Type::choice, "beads|github|csv|markdown|grite-rs|lockfiles|bundle",
                       "The file's format (default: detected)"},
                      {"--dir", Type::file, "DIR", "For lockfiles: their folder, from the repository's root"},
                      {"--source", Type::text, "NAME",
                       "What the file's ids belong to, so that two lists that both count from 1 stay apart "
                       "(default: the file's name)"},
                      {"--date-order", Type::choice, "dmy|mdy|ymd",
                       "For csv: how to read a date such as 01/02/2024 (default: as the other dates tell)"},
                      {"--skip-invalid", Type::flag, "",
                       "Leave out the lines that cannot be read, and list them"}},
       .examples = {{"Move over from beads", "grite import .beads/issues.jsonl"},
                    {"Move over from the Rust grite, in a clone that it has used",
                     "grite import --format grite-rs ."},
                    {"Bring in a sheet from Excel, Jira or Linear",
                     "grite import backlog.csv --date-order dmy"},
                    {"Make a task of each item of a checklist", "grite import TODO.md"},
                    {"Study a team that claimed work by committing files",
                     "grite import --format lockfiles --dir current_tasks ../compiler"}},
       .returns =
           "`format`, `created`, `updated`, `unchanged`, `deferred`, `skipped` (line numbers), `warnings`",
       .handler = import_tasks,
       .render = render_imported},
  };
}

}  // namespace grite
