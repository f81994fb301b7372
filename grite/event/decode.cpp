#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/base/error.h"
#include "grite/event/event.h"
#include "grite/event/hash.h"
#include "grite/event/limits.h"
#include "grite/event/names.h"
#include "grite/event/redaction.h"
#include "grite/event/schema.h"
#include "grite/event/sodium.h"

namespace grite {
namespace {

namespace dom = simdjson::dom;

class BadShape : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class ObjectDecoder {
 public:
  explicit ObjectDecoder(dom::object object) : object_(object) {}

  void need(std::string_view name, auto& value) {
    if (!may(name, value)) throw BadShape(fmt::format("`{}` is missing", name));
  }

  bool may(std::string_view name, auto& value) {
    // Of two members with one name the last counts, as in most JSON readers.
    std::optional<dom::element> found;
    for (const auto member : object_) {
      if (member.key == name) found = member.value;
    }
    if (found && !read(*found, value)) throw BadShape(fmt::format("`{}` has the wrong form", name));
    return found.has_value();
  }

 private:
  template <class T>
  static bool read(dom::element element, T& value) {
    if constexpr (std::is_enum_v<T>) {
      // A name from a later release reads as the first value.
      std::string_view name;
      if (!read(element, name)) return false;
      const auto* found = std::ranges::find(kNames<T>, name);
      value = found == kNames<T>.end() ? T{} : static_cast<T>(found - kNames<T>.begin());
      return true;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string_view> ||
                         std::is_same_v<T, dom::object>) {
      return element.get(value) == simdjson::SUCCESS;
    } else {
      dom::object object;
      if (!read(element, object)) return false;
      ObjectDecoder inner(object);
      members(inner, value);
      return true;
    }
  }

  static bool read(dom::element element, int& value) {
    std::int64_t wide = 0;
    if (!read(element, wide) || !std::in_range<int>(wide)) return false;
    value = static_cast<int>(wide);
    return true;
  }

  static bool read(dom::element element, std::string& value) {
    std::string_view text;
    if (!read(element, text)) return false;
    value = text;
    return true;
  }

  static bool read(dom::element element, Duration& duration) {
    std::int64_t ms = 0;
    if (!read(element, ms)) return false;
    duration = Duration{ms};
    return ms >= 0 && ms <= unix_ms(kLatestTime);
  }

  static bool read(dom::element element, Timestamp& time) {
    std::int64_t ms = 0;
    if (!read(element, ms)) return false;
    time = from_unix_ms(ms);
    return time >= kEarliestTime && time <= kLatestTime;
  }

  template <class Tag, std::size_t N>
  static bool read(dom::element element, Id<Tag, N>& id) {
    std::string_view text;
    return read(element, text) && from_hex(text, id.bytes);
  }

  template <class T>
  static bool read(dom::element element, std::optional<T>& value) {
    return read(element, value.emplace());
  }

  template <class T>
  static bool read(dom::element element, std::optional<std::optional<T>>& value) {
    std::optional<T>& inner = value.emplace();
    return element.is_null() || read(element, inner);
  }

  template <class T>
  static bool read(dom::element element, std::vector<T>& values) {
    dom::array array;
    if (element.get(array) != simdjson::SUCCESS) return false;
    values.reserve(array.size());
    for (const dom::element item : array) {
      if (!read(item, values.emplace_back())) return false;
    }
    return true;
  }

  dom::object object_;
};

template <std::size_t Index = 0>
Payload empty_payload(std::string_view kind) {
  if constexpr (Index == kKindNames.size()) {
    return Unknown{std::string(kind)};
  } else {
    return kind == kKindNames[Index] ? Payload(std::in_place_index<Index>) : empty_payload<Index + 1>(kind);
  }
}

void check_priority(const Payload& payload) {
  const auto* create = std::get_if<Create>(&payload);
  const auto* update = std::get_if<Update>(&payload);
  const Fields* fields = create != nullptr ? &create->fields : update != nullptr ? &update->fields : nullptr;
  const int priority = fields != nullptr ? fields->priority.value_or(0) : 0;
  if (priority < 0 || priority > limits::kLowestPriority) throw BadShape("`priority` is out of range");
}

/// The result lasts until this thread's next call.
dom::object parse_object(std::string_view json) {
  thread_local dom::parser parser;
  if (parser.max_depth() != limits::kNesting &&
      parser.allocate(json.size(), limits::kNesting) != simdjson::SUCCESS) {
    throw std::bad_alloc();
  }
  dom::object object;
  const simdjson::error_code error = parser.parse(json.data(), json.size()).get(object);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR) throw BadShape("it is nested too deeply");
  if (error != simdjson::SUCCESS) throw BadShape("it is not a JSON object");
  return object;
}

Event read_event(std::string_view line, PublicKey& key) {
  Event event;
  event.line = line;
  ObjectDecoder envelope(parse_object(event.json()));
  std::int64_t version = 0;
  std::string_view kind;
  std::string_view key_text;
  envelope.need("v", version);
  envelope.need("kind", kind);
  envelope.need("key", key_text);
  envelope.need("name", event.actor.name);
  members(envelope, static_cast<Draft&>(event));
  if (version < 1) throw BadShape("`v` is out of range");
  if (!from_base64(key_text, key.bytes)) throw BadShape("`key` is no public key");
  if (event.subject.empty() || event.subject.find('\0') != std::string::npos)
    throw BadShape("`subject` is no name");

  event.payload = version == kFormatVersion ? empty_payload(kind) : Unknown{std::string(kind)};
  dom::object data;
  envelope.need("data", data);
  ObjectDecoder decoder(data);
  std::visit([&](auto& payload) { members(decoder, payload); }, event.payload);
  check_priority(event.payload);
  event.id = hash_of<EventId>(event.json());
  event.actor.id = actor_id_of(key);
  return event;
}

}  // namespace

std::variant<Event, Malformed> decode(std::string_view line) {
  if (line.size() > limits::kEvent) return Malformed{"it is over the size limit"};
  const std::size_t space = line.find(' ');
  Signature signature{};
  if (space == std::string_view::npos || !from_base64(line.substr(0, space), signature)) {
    return Malformed{"it does not start with a signature"};
  }
  try {
    PublicKey key;
    Event event = read_event(line, key);
    const std::string_view json = event.json();
    if (!verify(key, signature, json)) return Malformed{"its signature does not match"};
    // simdjson lets some unpaired surrogates through, which no export could then write.
    if (json.find("\\u") != std::string_view::npos && !Json::accept(json))
      return Malformed{"it is not Unicode text"};
    return event;
  } catch (const BadShape& shape) {
    return Malformed{shape.what()};
  }
}

Event decode_trusted(std::string_view line) {
  try {
    PublicKey key;
    Event event = read_event(line, key);
    event.redacted = line.starts_with(kStandInMark);
    if (event.redacted &&
        !from_hex(line.substr(0, line.find(' ')).substr(kStandInMark.size()), event.id.bytes))
      throw BadShape("it has no id");
    return event;
  } catch (const BadShape& shape) {
    throw Error(Exit::failure, fmt::format("a stored event is damaged: {}", shape.what()),
                "run `grite rebuild`");
  }
}

}  // namespace grite
