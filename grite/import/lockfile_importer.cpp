#include "grite/import/lockfile_importer.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/parallel.h"
#include "grite/base/text.h"
#include "grite/import/lockfile_events.h"
#include "grite/import/summary.h"

namespace grite {
namespace {

std::vector<Event> missing_lock_events(const View& view, const std::vector<Lockfile>& files,
                                       Attribution attribution, ImportReport& report) {
  std::vector<std::vector<Event>> logged(files.size());
  for (std::size_t i = 0; i < files.size(); ++i)
    view.each_event({.subject = subject_of(files[i])},
                    [&](const Event& event) { logged[i].push_back(event); });

  std::vector<LockfileEvents> parts(files.size());
  parallel_for(files.size(),
               [&](std::size_t i) { parts[i] = sign_lockfile(files[i], attribution, logged[i]); });

  std::vector<Event> events;
  for (LockfileEvents& part : parts) {
    std::ranges::move(part.events, std::back_inserter(events));
    report.created += part.created;
    report.updated += part.updated;
    report.unchanged += part.unchanged;
  }
  return events;
}

}  // namespace

ImportReport import_lockfiles(Engine& engine, Caller& caller, const FolderHistory& history) {
  const std::vector<Lockfile> files = trace_lockfiles(history);
  const Attribution attribution = attribution_of(files);
  const std::string folder = to_utf8(history.folder);

  ImportReport report;
  engine.import(caller, [&](const View& view) {
    report = {.format = std::string(kLockfiles)};
    ImportPlan plan{.imported = missing_lock_events(view, files, attribution, report)};
    if (!plan.imported.empty())
      plan.edits.push_back(
          {subject_of(caller.signer->actor().id), import_summary(plan.imported, report, folder)});
    return plan;
  });

  if (history.shallow) {
    report.warnings.emplace_back(
        "the clone is shallow, so claims made up to its oldest commit are left out; run `git fetch "
        "--unshallow` there and import again");
  }
  if (report.created + report.updated + report.unchanged == 0) {
    report.warnings.push_back(fmt::format("the history of {} holds no claim", folder));
  } else if (attribution == Attribution::by_claim) {
    report.warnings.emplace_back("every commit has one author, so each claim is treated as its own actor");
  }
  return report;
}

}  // namespace grite
