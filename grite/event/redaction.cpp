#include "grite/event/redaction.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "grite/base/json_fwd.h"
#include "grite/event/schema.h"

namespace grite {
namespace {

/// Any other string is text, so a new member is hidden unless it is listed here.
constexpr auto kSurvivingMembers = std::to_array<std::string_view>(
    {"subject", "contested", "actor_name", "author", "check", "paths", "files", "aliases", "format", "id",
     "key", "source", "commit", "tree", "digest"});

/// Rewrites the JSON object that a value was decoded from.
class TextHider {
 public:
  /// Members that neither the schema nor `known` names lose their values, whatever those are.
  static void hide_members(Json& object, auto& value, std::vector<std::string_view> known = {}) {
    TextHider hider(object, known);
    members(hider, value);
    for (auto& [name, member] : object.get_ref<Json::object_t&>()) {
      if (std::ranges::count(known, name) == 0) member = kRedacted;
    }
  }

  void need(std::string_view name, auto& value) { may(name, value); }

  void may(std::string_view name, auto& value) {
    known_.push_back(name);
    const auto found = object_.find(name);
    if (found != object_.end() && !survives_redaction(name)) hide(*found, value);
  }

 private:
  TextHider(Json& object, std::vector<std::string_view>& known) : object_(object), known_(known) {}

  void hide(Json& json, std::string& text) {
    if (!text.empty()) json = kRedacted;
  }

  template <class T>
  void hide(Json& json, std::optional<T>& value) {
    if (value) hide(json, *value);
  }

  template <class T>
  void hide(Json& json, std::vector<T>& values) {
    for (std::size_t i = 0; i < values.size(); ++i) hide(json.at(i), values[i]);
  }

  template <class T>
  void hide(Json& json, T& value) {
    if constexpr (requires { members(*this, value); }) hide_members(json, value);
  }

  Json& object_;
  std::vector<std::string_view>& known_;
};

bool has_origin(const Event& event) {
  const auto* create = event.as<Create>();
  const auto* update = event.as<Update>();
  return (create != nullptr && create->fields.origin) || (update != nullptr && update->fields.origin);
}

}  // namespace

bool survives_redaction(std::string_view member) {
  return std::ranges::count(kSurvivingMembers, member) > 0;
}

void Redactions::note(const Event& event) {
  if (const auto* redact = event.as<Redact>()) named_[event.subject].insert(redact->event);
}

bool Redactions::names(const Event& event) const {
  const auto found = named_.find(event.subject);
  // A redact keeps its signature, which vouches for the stand-ins.
  if (found == named_.end() || event.as<Redact>() != nullptr) return false;
  return found->second.contains(event.id) || (event.confirms && found->second.contains(*event.confirms));
}

bool Redactions::covers(const Event& event) const {
  return names(event) || (has_origin(event) && named_.contains(event.subject));
}

bool Redactions::hide(Event& event) const {
  if (!covers(event)) return false;
  Json object = Json::parse(event.json());
  if (names(event)) {
    std::visit([&](auto& data) { TextHider::hide_members(object["data"], data); }, event.payload);
    TextHider::hide_members(object, static_cast<Draft&>(event), {"v", "kind", "key", "name", "data"});
  } else {
    object["data"]["origin"]["record"] = kRedacted;
  }
  const std::string line = fmt::format("{}{} {}", kStandInMark, event.id.hex(), object.dump());
  if (line == event.line) return false;
  event = decode_trusted(line);
  return true;
}

}  // namespace grite
