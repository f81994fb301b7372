#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/event/hash.h"
#include "grite/event/redaction.h"
#include "grite/event/sodium.h"
#include "grite/state/digest.h"
#include "grite/state/fold.h"
#include "tests/fuzz/targets.h"

namespace grite::fuzz {
namespace {

/// Of the three, the letters a, b and c pick one each.
const Signer& signer_for(char letter) {
  static const std::array kSigners{Signer(hash_of<KeySeed>("c"), "c"), Signer(hash_of<KeySeed>("a"), "a"),
                                   Signer(hash_of<KeySeed>("b"), "b")};
  return kSigners[static_cast<unsigned char>(letter) % kSigners.size()];
}

/// No fuzzer guesses a hash, so `@0` to `@9` stand for the ids of earlier events, and `@k` for the key.
std::string with_ids(std::string_view text, const Signer& signer, const std::vector<Event>& earlier) {
  std::string json(take_until(text, '@'));
  while (!text.empty()) {
    const auto place = static_cast<std::size_t>(text.front() - '0');
    json += text.front() == 'k'      ? to_base64(signer.key().bytes)
            : place < earlier.size() ? earlier[place].id.hex()
                                     : EventId{}.hex();
    text.remove_prefix(1);
    json += take_until(text, '@');
  }
  return json;
}

/// `text` is a letter for the actor, and an object or some members. Those override a usual envelope, since of
/// two members with one name the last counts.
std::string signed_line(std::string_view text, const std::vector<Event>& earlier) {
  const Signer& signer = signer_for(text.front());
  std::string json(text.substr(1));
  if (!json.starts_with('{')) {
    json = fmt::format(R"({{"v":1,"key":"@k","name":"{}","subject":"{}","after":[{}],"ts":{},{}}})",
                       signer.actor().name, TaskId{}.hex(),
                       earlier.empty() ? "" : '"' + earlier.back().id.hex() + '"', earlier.size(), json);
  }
  json = with_ids(json, signer, earlier);
  return to_base64(signer.sign(json)) + ' ' + json;
}

void check_encoding(const Event& event) {
  require(Json::accept(event.json()), "an export can read each event");
  require(decode_trusted(event.line).id == event.id, "a stored event keeps its id");
  if (event.as<Unknown>() != nullptr) return;
  const Event written = sign(event, signer_for('a'));
  const Event read = decode_trusted(written.line);
  require(sign(read, signer_for('a')).line == written.line, "what was encoded is decoded whole");
}

void check_redaction(Event event) {
  Redactions redactions;
  redactions.note({{.subject = event.subject, .payload = Redact{event.id}}});
  const EventId id = event.id;
  const std::size_t kind = event.payload.index();
  redactions.hide(event);
  require(event.id == id && event.payload.index() == kind, "a stand-in keeps its id and its kind");
}

void check_fold(std::vector<Event> log) {
  const Digest whole = digest_of(fold(log));
  Entry entry = log.size() > 1 ? fold(std::span(log).first(log.size() - 1)) : Entry();
  // The view hides redacted text before it extends an entry.
  const bool redacts = std::ranges::any_of(log, [](const Event& one) { return one.as<Redact>(); });
  if (!redacts && extend(entry, log.back()))
    require(digest_of(entry) == whole, "extending an entry gives what a whole fold gives");
  std::ranges::reverse(log);
  require(digest_of(fold(log)) == whole, "the order of arrival does not matter");
}

}  // namespace

void events(std::string_view input) {
  constexpr std::size_t kMostEvents = 8;
  std::vector<Event> accepted;
  for (const std::string_view text : split(input, '\n')) {
    if (accepted.size() == kMostEvents) break;
    std::variant<Event, Malformed> decoded = decode(text);
    if (std::holds_alternative<Malformed>(decoded)) decoded = decode(signed_line(text, accepted));
    const Event* event = std::get_if<Event>(&decoded);
    if (event != nullptr && std::ranges::count(accepted, event->id, &Event::id) == 0)
      accepted.push_back(*event);
  }
  if (accepted.empty()) return;
  // Only the last, since signatures take most of the time.
  check_encoding(accepted.back());
  check_redaction(accepted.back());
  std::map<Subject, std::vector<Event>> logs;
  for (Event& event : accepted) logs[event.subject].push_back(std::move(event));
  for (auto& [subject, log] : logs) check_fold(std::move(log));
}

}  // namespace grite::fuzz
