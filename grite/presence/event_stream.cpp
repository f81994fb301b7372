#include "grite/presence/event_stream.h"

#include <map>

#include "grite/base/error.h"
#include "grite/log/message.h"

namespace grite {
namespace {

/// The ids of the well-formed lines that `head` reaches and `old` does not.
std::vector<EventId> events_between(Store& store, const std::optional<CommitId>& old, const CommitId& head) {
  std::vector<CommitId> known;
  if (old) known.push_back(*old);
  std::vector<EventId> ids;
  const auto lock = store.lock(LockName::store);
  store.walk(head, known, [&](const CommitId& /*commit*/, std::string_view message) {
    for (const std::string_view line : message_lines(message)) {
      try {
        ids.push_back(decode_trusted(line).id);
      } catch (const Error&) {
        continue;
      }
    }
  });
  return ids;
}

}  // namespace

EventStream::EventStream(Store& store, const View& view, const std::optional<std::string>& after)
    : store_(store), commit_(view.commit()), count_(view.event_count()) {
  if (after)
    view.each_arrival(view.arrival_of(*after), count_, [&](const Event& event) { due_.push_back(event.id); });
}

void EventStream::find_new(const View& view) {
  const std::optional<CommitId> head = view.commit();
  if (!head || head == commit_) return;
  std::map<std::int64_t, EventId> by_arrival;
  for (const EventId& id : events_between(store_, commit_, *head)) {
    try {
      by_arrival.emplace(view.arrival_of(id.hex()), id);
    } catch (const Error&) {
      // Its signature is bad, so the view has set it aside.
      continue;
    }
  }
  // A new commit may repeat old events, as when two clones import one file.
  const std::int64_t added = std::max<std::int64_t>(view.event_count() - count_, 0);
  while (std::ssize(by_arrival) > added) by_arrival.erase(by_arrival.begin());
  for (const auto& [arrival, id] : by_arrival) due_.push_back(id);
  count_ += std::ssize(by_arrival);
  commit_ = head;
}

bool EventStream::advance(const View& view, const EventVisitor& visit) {
  constexpr int kBatch = 256;
  if (due_.empty()) find_new(view);
  const bool has_any = !due_.empty();
  for (int taken = 0; taken < kBatch && !due_.empty(); ++taken) {
    view.each_arrival(view.arrival_of(due_.front().hex()) - 1, 1, visit);
    due_.pop_front();
  }
  return has_any;
}

}  // namespace grite
