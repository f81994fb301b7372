#include "grite/commands/store_repair.h"

#include <fmt/format.h>

#include "grite/commands/table.h"
#include "grite/log/git_store.h"
#include "grite/remote/git_transport.h"
#include "grite/remote/knowledge.h"
#include "grite/view/schema.h"

namespace grite {
namespace {

/// The view, and the one before it if that was never built again.
std::vector<std::string> view_files(const std::filesystem::path& grite_dir) {
  return {view_path(grite_dir), retired_view(view_path(grite_dir))};
}

/// Runs `reader` on each view, as far as its damage allows.
void read_views(const std::filesystem::path& grite_dir, const std::function<void(Database&)>& reader) {
  for (const std::string& file : view_files(grite_dir)) {
    std::unique_ptr<Database> view;
    try {
      view = inspect_view(file);
      view->run("SELECT head FROM summary");
    } catch (const std::runtime_error&) {
      continue;
    }
    try {
      reader(*view);
    } catch (const DamagedView&) {
      continue;
    }
  }
}

/// All but the head and the view's events.
Evidence heads_seen(Store& store, const std::filesystem::path& grite_dir) {
  Evidence evidence{.reached = RemoteTips::load(store).commits()};
  read_views(grite_dir, [&](Database& view) {
    if (!evidence.reflected) evidence.reflected = View(view).commit();
  });
  return evidence;
}

void add_events_seen(Evidence& evidence, const std::filesystem::path& grite_dir) {
  read_views(grite_dir, [&](Database& view) {
    for (Query rows = view.query("SELECT id FROM events NOT INDEXED"); rows.next();)
      evidence.events.insert(rows.id<EventId>(0));
    if (evidence.reflected && View(view).commit() == evidence.reflected) evidence.has_all_events = true;
  });
}

/// Into an empty store, since git does not fetch what it believes that it has. False if that fails.
bool fetch_afresh(Context& context, const std::filesystem::path& scratch) {
  Repository elsewhere = context.repository();
  elsewhere.grite_dir = scratch;
  const auto remote = make_git_transport(elsewhere, context.settings(), context.env());
  if (!remote || context.args().has("--offline")) return false;
  std::filesystem::remove_all(scratch);
  try {
    open_git_store(scratch);
    remote->fetch();
    return true;
  } catch (const Error& error) {
    context.warn(fmt::format("{}; what only the remote has comes with the next `grite sync`", error.what()));
    return false;
  }
}

/// The caller holds both locks.
void restore_from(Store& store, const std::filesystem::path& dir, StoreRepair& repair,
                  const Evidence& evidence) {
  repair.restore_log(evidence, [&](const auto& visit) {
    read_views(dir, [&](Database& view) {
      for (Query rows = view.query("SELECT line FROM events"); rows.next();) visit(rows.bytes(0));
    });
  });
  // The log no longer reaches these, and a fetch passes over a ref that has not moved.
  RemoteTips known = RemoteTips::load(store);
  const auto is_gone = [&](const auto& tip) { return !repair.is_whole(tip.second); };
  if (std::erase_if(known.tips, is_gone) + std::erase_if(known.owed, is_gone) > 0) {
    known.fetched_at.reset();
    known.save(store);
  }
  for (const std::string& file : view_files(dir)) {
    for (const char* suffix : {"", "-wal"}) repair.keep(file + suffix);
    delete_view(file);
  }
}

/// Returns whether the log was broken.
bool mend_log(Context& context, StoreRepair& repair) {
  Store& store = context.clone().store();
  const std::filesystem::path& dir = context.repository().grite_dir;
  const std::filesystem::path scratch = dir / "refetch";
  const auto no_fetch = store.lock(LockName::remote);
  auto no_write = store.lock(LockName::store);
  repair.sift_objects();
  Evidence evidence = heads_seen(store, dir);
  if (!repair.is_log_broken(evidence)) return false;
  add_events_seen(evidence, dir);

  if (repair.lacks_commits(evidence)) {
    no_write.reset();
    const bool fetched = fetch_afresh(context, scratch);
    no_write = store.lock(LockName::store);
    if (fetched) {
      repair.take_objects(store_path(scratch));
      repair.report().repairs.emplace_back("fetched the remote's commits again");
    }
    std::filesystem::remove_all(scratch);
    // Others may have written meanwhile, on top of a hole that they did not meet.
    repair.look_again();
    evidence = heads_seen(store, dir);
    if (!repair.is_log_broken(evidence)) return true;
    add_events_seen(evidence, dir);
  }
  restore_from(store, dir, repair, evidence);
  return true;
}

}  // namespace

RepairReport repair_store(Context& context) {
  Store& store = context.clone().store();
  std::string name = format_rfc3339(context.now());
  std::erase(name, ':');
  RepairReport report;
  bool was_broken = false;
  {
    StoreRepair repair(store, context.repository().grite_dir, context.env(), name);
    {
      const auto no_write = store.lock(LockName::store);
      repair.mend_files();
    }
    was_broken = mend_log(context, repair);
    report = std::move(repair.report());
  }
  if (!report.repairs.empty()) find_command("daemon stop")->handler(context);
  if (!was_broken || !context.caller().remote || context.caller().offline) return report;
  try {
    context.engine().fetch(context.caller());
  } catch (const Error& error) {
    if (error.exit() != Exit::environment) throw;
    context.warn(fmt::format("{}; run `grite sync` once it can be reached", error.what()));
  }
  return report;
}

}  // namespace grite
