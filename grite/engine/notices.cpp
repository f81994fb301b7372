#include "grite/engine/notices.h"

#include <map>
#include <unordered_set>

#include "grite/base/text.h"

namespace grite {
namespace {

std::string notice_note(const std::optional<ActorId>& actor) {
  return "losses/" + (actor ? actor->hex() : "clone");
}

}  // namespace

void post_notices(Store& store, const std::vector<Event>& collisions) {
  std::map<std::string, std::string> additions;
  for (const Event& collision : collisions) {
    additions[notice_note(collision.actor.id)] += collision.line + '\n';
    additions[notice_note(std::nullopt)] += collision.line + '\n';
  }
  for (const auto& [note, lines] : additions)
    store.set_note(note, store.note(note) + lines, Durability::synced);
}

std::vector<Event> take_notices(Store& store, const std::optional<ActorId>& actor) {
  const std::string note = notice_note(actor);
  if (store.note(note).empty()) return {};
  const auto lock = store.lock(LockName::store);
  const std::string lines = store.note(note);
  store.set_note(note, "", Durability::cached);

  // A crash between posting and appending posts one loss twice.
  std::unordered_set<EventId> withdrawn;
  std::vector<Event> collisions;
  for (const std::string_view line : split(lines, '\n')) {
    auto decoded = decode(line);
    auto* event = std::get_if<Event>(&decoded);
    const auto* collision = event != nullptr ? event->as<Collision>() : nullptr;
    if (collision != nullptr && collision->withdraws && withdrawn.insert(*collision->withdraws).second) {
      collisions.push_back(std::move(*event));
    }
  }
  return collisions;
}

}  // namespace grite
