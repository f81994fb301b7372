#include "grite/import/rust_event.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "grite/base/error.h"
#include "grite/event/hash.h"

namespace grite {
namespace {

enum class RustType : std::uint8_t { text, optional_text, texts, state, relation, id, hash };

struct RustMember {
  const char* name;
  RustType type = RustType::text;
};

struct RustShape {
  std::string_view name;
  /// In the order of the payload's array.
  std::vector<RustMember> members;
};

/// The shape of the kind with tag N is at N - 1.
const std::vector<RustShape>& rust_shapes() {
  using enum RustType;
  static const std::vector<RustShape> shapes = {
      {"IssueCreated", {{"title"}, {"body"}, {"labels", texts}}},
      {"IssueUpdated", {{"title", optional_text}, {"body", optional_text}}},
      {"CommentAdded", {{"body"}}},
      {"LabelAdded", {{"label"}}},
      {"LabelRemoved", {{"label"}}},
      {"StateChanged", {{"state", state}}},
      {"LinkAdded", {{"url"}, {"note", optional_text}}},
      {"AssigneeAdded", {{"user"}}},
      {"AssigneeRemoved", {{"user"}}},
      {"AttachmentAdded", {{"name"}, {"sha256", hash}, {"mime"}}},
      {"DependencyAdded", {{"target", id}, {"dep_type", relation}}},
      {"DependencyRemoved", {{"target", id}, {"dep_type", relation}}},
      {"ContextUpdated", {}},
      {"ProjectContextUpdated", {}},
  };
  return shapes;
}

[[noreturn]] void bad_rust_member(std::string_view name, std::string_view wanted) {
  throw Error(Exit::bad_input, fmt::format("an event's `{}` is not {}", name, wanted));
}

std::string hex_of_bytes(const SortedJson& value, std::string_view name, std::size_t size) {
  if (!value.is_binary() || value.get_binary().size() != size)
    bad_rust_member(name, fmt::format("{} bytes", size));
  return to_hex(value.get_binary());
}

SortedJson bytes_of_hex(const SortedJson& value, std::string_view name, std::size_t size) {
  std::vector<std::uint8_t> bytes(size);
  if (!value.is_string() || !from_hex(value.get_ref<const std::string&>(), bytes))
    bad_rust_member(name, fmt::format("{} hex digits", 2 * size));
  return SortedJson::binary(std::move(bytes));
}

template <class AnyId>
AnyId id_of_bytes(const SortedJson& value, std::string_view name) {
  AnyId id;
  from_hex(hex_of_bytes(value, name, id.bytes.size()), id.bytes);
  return id;
}

/// 0 for a type that is not bytes.
std::size_t byte_count(RustType type) {
  if (type == RustType::id) return sizeof(TaskId);
  return type == RustType::hash ? sizeof(EventId) : 0;
}

void check_rust_text(const SortedJson& value, const RustMember& member) {
  const auto need = [&](bool holds, std::string_view wanted) {
    if (!holds) bad_rust_member(member.name, wanted);
  };
  if (member.type == RustType::texts) {
    need(value.is_array() && std::all_of(value.begin(), value.end(), std::mem_fn(&SortedJson::is_string)),
         "a list of texts");
  } else if (member.type == RustType::state) {
    need(value == "open" || value == "closed", "open or closed");
  } else if (member.type == RustType::relation) {
    need(value == "blocks" || value == "depends_on" || value == "related_to",
         "blocks, depends_on or related_to");
  } else {
    need(value.is_string() || (value.is_null() && member.type == RustType::optional_text), "text");
  }
}

SortedJson named_members(const SortedJson& payload, const RustShape& shape) {
  if (!payload.is_array() || payload.size() != shape.members.size())
    bad_rust_member("kind_payload", fmt::format("the {} members of {}", shape.members.size(), shape.name));
  SortedJson members = SortedJson::object();
  for (std::size_t i = 0; i < payload.size(); ++i) {
    const RustMember& member = shape.members[i];
    if (const std::size_t size = byte_count(member.type); size > 0) {
      members[member.name] = hex_of_bytes(payload[i], member.name, size);
    } else {
      check_rust_text(payload[i], member);
      members[member.name] = payload[i];
    }
  }
  return members;
}

Timestamp rust_time(const SortedJson& value) {
  constexpr std::chrono::sys_days kTooLate = std::chrono::year{10'000} / 1 / 1;
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() >= std::uint64_t(unix_ms(kTooLate)))
    bad_rust_member("ts_unix_ms", "milliseconds from 1970 to 9999");
  return Timestamp(Duration(value.get<std::int64_t>()));
}

// The places in an event's array. The signature follows the payload.
enum RustField : std::uint8_t {
  kRustId,
  kRustIssue,
  kRustActor,
  kRustTs,
  kRustParent,
  kRustTag,
  kRustPayload
};
constexpr std::size_t kRustFieldCount = 8;

RustEvent unverified_rust_event(const SortedJson& item) {
  if (!item.is_array() || item.size() != kRustFieldCount)
    throw Error(Exit::bad_input, fmt::format("an event is not an array of {}", kRustFieldCount));
  const SortedJson& tag = item[kRustTag];
  if (!tag.is_number_unsigned() || tag == 0 || tag > rust_shapes().size())
    bad_rust_member("kind_tag", "that of a known kind");
  RustEvent event{.id = id_of_bytes<EventId>(item[kRustId], "event_id"),
                  .issue = id_of_bytes<TaskId>(item[kRustIssue], "issue_id"),
                  .actor = id_of_bytes<ActorId>(item[kRustActor], "actor"),
                  .ts = rust_time(item[kRustTs]),
                  .kind = static_cast<RustKind>(tag.get<std::uint8_t>())};
  if (!event.is_context())
    event.members = named_members(item[kRustPayload], rust_shapes()[tag.get<std::size_t>() - 1]);
  return event;
}

void verify_rust_id(const RustEvent& event, const SortedJson& item) {
  constexpr int kSchemaVersion = 1;
  SortedJson hashed = item;
  hashed.erase(kRustFieldCount - 1);
  hashed[kRustId] = kSchemaVersion;
  if (event.kind == RustKind::issue_created) {
    auto& labels = hashed[kRustPayload].back().get_ref<SortedJson::array_t&>();
    std::sort(labels.begin(), labels.end());
  }
  std::string preimage;
  SortedJson::to_cbor(hashed, preimage);
  if (hash_of<EventId>(preimage) != event.id) {
    throw Error(Exit::bad_input,
                fmt::format("event {} was changed: its id is not the hash of its content", event.id.brief()));
  }
}

/// Null if there is none.
const SortedJson& rust_member_of(const SortedJson& object, const char* name) {
  static const SortedJson kNone;
  const auto found = object.find(name);
  return found == object.end() ? kNone : *found;
}

}  // namespace

RustEvent rust_event_in_chunk(const SortedJson& item) {
  RustEvent event = unverified_rust_event(item);
  verify_rust_id(event, item);
  return event;
}

RustEvent rust_event_in_export(const SortedJson& item) {
  const SortedJson& kind = rust_member_of(item, "kind");
  const auto shape = kind.is_object() && kind.size() == 1
                         ? std::ranges::find(rust_shapes(), kind.begin().key(), &RustShape::name)
                         : rust_shapes().end();
  if (shape == rust_shapes().end()) bad_rust_member("kind", "a known kind");
  SortedJson payload = SortedJson::array();
  for (const auto& [name, type] : shape->members) {
    const SortedJson& value = rust_member_of(kind.front(), name);
    payload.push_back(byte_count(type) > 0 ? bytes_of_hex(value, name, byte_count(type)) : value);
  }
  const auto bytes = [&](const char* name, std::size_t size) {
    return bytes_of_hex(rust_member_of(item, name), name, size);
  };
  const SortedJson array = SortedJson::array(
      {bytes("event_id", sizeof(EventId)), bytes("issue_id", sizeof(TaskId)), bytes("actor", sizeof(ActorId)),
       rust_member_of(item, "ts_unix_ms"),
       rust_member_of(item, "parent").is_null() ? SortedJson() : bytes("parent", sizeof(EventId)),
       static_cast<std::size_t>(shape - rust_shapes().begin() + 1), std::move(payload), nullptr});
  RustEvent event = unverified_rust_event(array);
  if (!event.is_context()) verify_rust_id(event, array);
  return event;
}

}  // namespace grite
