#include "grite/view/archive.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <functional>
#include <sstream>

#include "grite/view/view.h"

namespace grite {

// cereal finds these by argument-dependent lookup. A structured binding stops the build when a member is
// added.

template <class Archive, class Tag, std::size_t N>
void serialize(Archive& io, Id<Tag, N>& id) {
  io(id.bytes);
}

#define GRITE_ARCHIVE(Type, ...)             \
  template <class Archive>                   \
  void serialize(Archive& io, Type& value) { \
    auto& [__VA_ARGS__] = value;             \
    io(__VA_ARGS__);                         \
  }

// NOLINTBEGIN(bugprone-macro-parentheses)
GRITE_ARCHIVE(Actor, id, name)
GRITE_ARCHIVE(Link, type, target)
GRITE_ARCHIVE(Origin, format, id, updated, record)
GRITE_ARCHIVE(Claim, expires, takes_over, branch, worktree, offline, file, waited, source)
GRITE_ARCHIVE(Submit, claim, branch, commit, url, verification)
GRITE_ARCHIVE(Close, claim, reason, forced, verification)
GRITE_ARCHIVE(Lease, event, start, stated_end, seen)
GRITE_ARCHIVE(Turn, phase, id, confirmation, actor, since, gated, terms, lease)
GRITE_ARCHIVE(Loss, event, action, actor, rival, winner)
GRITE_ARCHIVE(Fence, actor, rival, by)
GRITE_ARCHIVE(Standing, gated, provisional, losses, fences, abandoned)
GRITE_ARCHIVE(Task, id, title, body, priority, parent, check, check_arg, deferred, labels, assignees,
              blocked_by, paths, files, aliases, links, origin, author, created, updated, comment_count,
              comment_keys)
// NOLINTEND(bugprone-macro-parentheses)

#undef GRITE_ARCHIVE

template <class Archive>
void serialize(Archive& io, Entry& entry) {
  [[maybe_unused]] auto& [subject, heads, depth, standing, is_task, task, relations] = entry;
  io(subject, heads, depth, standing, is_task, task);
}

namespace {

/// Ends the bytes. SQLite does not check the contents of its pages, and a wrong entry could give a task two
/// holders.
using Checksum = std::size_t;

Checksum checksum_of(std::string_view bytes) {
  return std::hash<std::string_view>()(bytes);
}

}  // namespace

std::string archive(const Entry& entry) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(entry);
  std::string bytes = std::move(stream).str();
  const Checksum checksum = checksum_of(bytes);
  bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  return bytes;
}

Entry unarchive(std::string_view bytes) {
  Checksum checksum = 0;
  if (bytes.size() < sizeof checksum) throw DamagedView("an entry is cut short");
  const std::string_view body = bytes.substr(0, bytes.size() - sizeof checksum);
  std::memcpy(&checksum, body.data() + body.size(), sizeof checksum);
  if (checksum != checksum_of(body)) throw DamagedView("an entry fails its checksum");
  std::istringstream stream{std::string(body)};
  Entry entry;
  cereal::BinaryInputArchive{stream}(entry);
  return entry;
}

}  // namespace grite
