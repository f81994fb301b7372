#include "grite/engine/audit.h"

#include <fmt/format.h>

#include "grite/engine/ingest.h"
#include "grite/view/schema.h"

namespace grite {
namespace {

bool same_entry(const Entry& a, const Entry& b) {
  const auto flags = [](const Relations& of) { return std::tuple(of.open_child, of.blocked, of.deferred); };
  return a.heads == b.heads && digest_of(a) == digest_of(b) && flags(a.relations) == flags(b.relations);
}

}  // namespace

std::vector<std::string> audit_view(Ledger& ledger) {
  std::vector<std::string> problems;
  ledger.write([&](Ledger::Writer& writer) {
    const ViewWriter& view = writer.view();
    problems = view.check_file();
    const auto scratch = open_view("");
    if (const auto head = writer.store().head())
      ingest(writer.store(), *scratch, *head, ledger.world().now());
    const View truth(*scratch);

    if (view.event_count() != truth.event_count()) {
      problems.push_back(
          fmt::format("the view holds {} events, the log {}", view.event_count(), truth.event_count()));
    }
    if (view.digest() != truth.digest()) problems.emplace_back("the view's digest is not the log's");
    std::int64_t wrong = 0;
    truth.each_task({.which = TaskFilter::Which::all}, [&](const Entry& entry) {
      const auto cached = view.entry(entry.subject);
      if (!cached || !same_entry(*cached, entry)) ++wrong;
      return true;
    });
    if (wrong > 0) problems.push_back(fmt::format("the view is wrong about {} of the tasks", wrong));
  });
  return problems;
}

}  // namespace grite
