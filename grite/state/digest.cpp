#include "grite/state/digest.h"

#include <fmt/format.h>

#include "grite/event/hash.h"

namespace grite {
namespace {

/// Writes values so that different sequences give different text.
class DigestText {
 public:
  void add_all(const auto&... values) { (add(values), ...); }

  std::string text;

 private:
  void add(std::int64_t number) {
    text += fmt::format_int(number).c_str();
    text += ':';
  }
  void add(const std::string& value) {
    add(std::ssize(value));
    text += value;
  }
  void add(Timestamp time) { add(unix_ms(time)); }
  void add(const Link& link) { add_all(link.type, link.target); }
  void add(const Origin& origin) { add_all(origin.format, origin.id, origin.updated, origin.record); }
  void add(const Turn& turn) {
    add_all(static_cast<int>(turn.phase), turn.id, turn.gated, turn.lease.stated_end);
  }

  template <class Tag, std::size_t N>
  void add(const Id<Tag, N>& id) {
    text += id.hex();
  }
  template <class T>
  void add(const std::optional<T>& value) {
    add(value.has_value());
    if (value) add(*value);
  }
  template <class T>
  void add(const std::vector<T>& values) {
    add(std::ssize(values));
    for (const T& value : values) add(value);
  }
};

}  // namespace

Digest digest_of(const Entry& entry) {
  if (!entry.is_task && entry.standing.current() == nullptr) return {};
  const Task& task = entry.task;
  DigestText state;
  state.add_all(entry.subject, entry.standing.gated, entry.standing.provisional, task.title, task.body,
                task.priority, task.parent, task.check, task.check_arg, task.deferred, task.labels,
                task.assignees, task.blocked_by, task.paths, task.aliases, task.links, task.origin,
                task.created, task.comment_count);
  return hash_of<Digest>(state.text);
}

Digest operator^(Digest a, const Digest& b) {
  for (std::size_t i = 0; i < a.bytes.size(); ++i) a.bytes[i] ^= b.bytes[i];
  return a;
}

}  // namespace grite
