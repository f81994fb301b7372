#include <fmt/format.h>
#include <simdjson.h>

#include "grite/base/error.h"
#include "grite/event/event.h"
#include "grite/event/hash.h"
#include "grite/event/limits.h"
#include "grite/event/names.h"
#include "grite/event/schema.h"
#include "grite/event/sodium.h"

namespace grite {
namespace {

/// Appends JSON to a string. Building a tree first would cost as much as the signature does.
class ObjectEncoder {
 public:
  explicit ObjectEncoder(std::string& json) : json_(json) {}

  void need(std::string_view name, auto&& value) {
    if (json_.back() != '{') json_ += ',';
    json_.append("\"").append(name).append("\":");
    put(value);
  }

  template <class T>
  void may(std::string_view name, T& value) {
    if (value != T{}) need(name, value);
  }

 private:
  template <class T>
  void put(T& value) {
    if constexpr (std::is_enum_v<T>) {
      put_text(kNames<T>.at(static_cast<std::size_t>(value)));
    } else if constexpr (std::is_arithmetic_v<T>) {
      json_ += fmt::to_string(value);
    } else if constexpr (std::is_convertible_v<T&, std::string_view>) {
      put_text(value);
    } else {
      json_ += '{';
      members(*this, value);
      json_ += '}';
    }
  }

  void put(Payload& payload) {
    std::visit([&](auto& data) { put(data); }, payload);
  }

  void put(Duration& duration) { json_ += fmt::to_string(std::max(duration, Duration::zero()).count()); }

  void put(Timestamp& time) {
    if (time < kEarliestTime || time > kLatestTime)
      throw Error(Exit::bad_input, "a time lies outside the years 1 to 9999");
    json_ += fmt::to_string(unix_ms(time));
  }

  template <class Tag, std::size_t N>
  void put(Id<Tag, N>& id) {
    put_text(id.hex());
  }

  template <class T>
  void put(std::optional<T>& value) {
    value ? put(*value) : void(json_ += "null");
  }

  template <class T>
  void put(std::vector<T>& values) {
    json_ += '[';
    for (T& value : values) {
      if (json_.back() != '[') json_ += ',';
      put(value);
    }
    json_ += ']';
  }

  void put_text(std::string_view text) {
    constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
    constexpr std::string_view kEscapes = "\"\\bfnrt";
    json_ += '"';
    std::size_t done = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
      const auto byte = static_cast<unsigned char>(text[i]);
      if (byte >= ' ' && byte != '"' && byte != '\\') continue;
      json_.append(text.substr(done, i - done)).append("\\");
      const std::size_t special = kSpecial.find(text[i]);
      json_ += special != std::string_view::npos ? std::string(1, kEscapes[special])
                                                 : fmt::format("u{:04x}", byte);
      done = i + 1;
    }
    json_.append(text.substr(done)).append("\"");
  }

  std::string& json_;
};

std::string encode_draft(Draft& draft, const Signer& signer) {
  std::string json = "{";
  ObjectEncoder envelope(json);
  envelope.need("v", kFormatVersion);
  envelope.need("kind", kind_of(draft.payload));
  envelope.need("key", to_base64(signer.key().bytes));
  envelope.need("name", signer.actor().name);
  members(envelope, draft);
  envelope.need("data", draft.payload);
  json += '}';
  if (!simdjson::validate_utf8(json)) {
    throw Error(Exit::bad_input, "the text is not valid UTF-8", "convert it first, for example with iconv");
  }
  return json;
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
