#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "grite/base/error.h"
#include "grite/event/event.h"
#include "grite/event/hash.h"
#include "grite/event/limits.h"
#include "grite/event/names.h"
#include "grite/event/schema.h"
#include "grite/event/sodium.h"

namespace grite {
namespace {

class ObjectEncoder {
 public:
  void need(const char* name, auto& value) { object[name] = encode(value); }

  template <class T>
  void may(const char* name, T& value) {
    if (value != T{}) need(name, value);
  }

  Json object = Json::object();

 private:
  template <class T>
  static Json encode(T& value) {
    if constexpr (std::is_enum_v<T>) {
      return kNames<T>.at(static_cast<std::size_t>(value));
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      return value;
    } else {
      ObjectEncoder inner;
      members(inner, value);
      return std::move(inner.object);
    }
  }

  static Json encode(Duration& duration) { return std::max(duration, Duration::zero()).count(); }

  static Json encode(Timestamp& time) {
    if (time < kEarliestTime || time > kLatestTime) {
      throw Error(Exit::bad_input, "a time lies outside the years 1 to 9999");
    }
    return unix_ms(time);
  }

  template <class Tag, std::size_t N>
  static Json encode(Id<Tag, N>& id) {
    return id.hex();
  }

  template <class T>
  static Json encode(std::optional<T>& value) {
    return value ? encode(*value) : Json();
  }

  template <class T>
  static Json encode(std::vector<T>& values) {
    Json array = Json::array();
    for (T& value : values) array.push_back(encode(value));
    return array;
  }
};

std::string encode_draft(Draft& draft, const Signer& signer) {
  ObjectEncoder data;
  std::visit([&](auto& payload) { members(data, payload); }, draft.payload);
  ObjectEncoder envelope;
  envelope.object["v"] = kFormatVersion;
  envelope.object["kind"] = kind_of(draft.payload);
  envelope.object["key"] = to_base64(signer.key().bytes);
  envelope.object["name"] = signer.actor().name;
  members(envelope, draft);
  envelope.object["data"] = std::move(data.object);
  try {
    return envelope.object.dump();
  } catch (const Json::type_error&) {
    throw Error(Exit::bad_input, "the text is not valid UTF-8", "convert it first, for example with iconv");
  }
}

}  // namespace

Event sign(Draft draft, const Signer& signer) {
  const std::string json = encode_draft(draft, signer);
  std::string line = to_base64(signer.sign(json)) + ' ' + json;
  if (line.size() > limits::kEvent) {
    throw Error(Exit::bad_input,
                fmt::format("the event takes {} bytes; the limit is {}", line.size(), limits::kEvent),
                "keep long text in a file of the repository, and name the file");
  }
  return {std::move(draft), hash_of<EventId>(json), signer.actor(), std::move(line)};
}

}  // namespace grite
