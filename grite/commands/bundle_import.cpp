#include "grite/commands/bundle_import.h"

#include <fmt/format.h>

#include <unordered_set>

#include "grite/commands/page.h"
#include "grite/log/bundle.h"
#include "grite/log/message.h"

namespace grite {
namespace {

/// The tasks that the commits up to `tips` create. Throws Error (bad input) if those are not a log's.
std::unordered_set<Subject> tasks_bundled(Store& store, const std::vector<CommitId>& tips) {
  const auto lock = store.lock(LockName::store);
  std::unordered_set<Subject> tasks;
  for (std::size_t i = 0; i < tips.size(); ++i) {
    if (!store.is_commit(tips[i]) || !store.message(tips[i]).starts_with("grite"))
      throw Error(Exit::bad_input, "the bundle holds no grite log",
                  "make it with `grite export --format bundle`");
    store.walk(tips[i], std::span(tips).first(i), [&](const CommitId& /*commit*/, std::string_view message) {
      for (const std::string_view line : message_lines(message)) {
        if (line.find(R"("kind":"create")") == std::string_view::npos) continue;
        const auto decoded = decode(line);
        const auto* event = std::get_if<Event>(&decoded);
        if (event != nullptr && event->as<Create>() != nullptr) tasks.insert(event->subject);
      }
    });
  }
  return tasks;
}

}  // namespace

ImportReport import_bundle(Context& context, std::string_view bytes) {
  Engine& engine = context.engine();
  const std::vector<CommitId> tips = unpack_bundle(context.repository().grite_dir, context.env(), bytes);
  const std::unordered_set<Subject> bundled = tasks_bundled(context.clone().store(), tips);

  std::unordered_set<Subject> known;
  std::int64_t events_before = 0;
  std::int64_t set_aside_before = 0;
  engine.read([&](const View& view) {
    events_before = view.event_count();
    set_aside_before = std::ssize(view.set_aside());
    for (const Subject& task : bundled) {
      if (const auto entry = view.entry(task); entry && entry->is_task) known.insert(task);
    }
  });
  const std::int64_t added = engine.adopt(tips);

  ImportReport report{.format = "bundle", .created = std::ssize(bundled) - std::ssize(known)};
  engine.read([&](const View& view) {
    std::unordered_set<Subject> changed;
    view.each_arrival(events_before, added, [&](const Event& event) {
      if (known.contains(event.subject)) changed.insert(event.subject);
    });
    report.updated = std::ssize(changed);
    if (const std::int64_t bad = std::ssize(view.set_aside()) - set_aside_before; bad > 0)
      report.warnings = {fmt::format("set aside {} with a bad signature or shape; see `grite doctor`",
                                     counted(bad, "line"))};
  });
  report.unchanged = std::ssize(known) - report.updated;
  Caller& caller = context.caller();
  if (caller.sync_always && caller.remote && !caller.offline) engine.sync(caller);
  return report;
}

}  // namespace grite
