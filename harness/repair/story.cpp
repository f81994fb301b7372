#include "harness/repair/story.h"

#include <fmt/format.h>

#include "grite/commands/display.h"
#include "harness/agent/recall.h"
#include "harness/search/memory.h"

namespace grite::harness {
namespace {

constexpr Duration kClockSkew = std::chrono::minutes(10);

Timestamp wall_clock() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

}  // namespace

Story::Story(Workplace repository, const Backlog& backlog, Progress& progress)
    : repository_(std::move(repository)), progress_(progress), since_(wall_clock() - kClockSkew) {
  for (const auto& [path, ticket] : backlog.tickets()) {
    efforts_[ticket.task.id] = {.path = path, .holder = ticket.holder, .held_since = wall_clock()};
    if (ticket.fixed()) ++closed_before_;
  }
  for (const Json& event : recent_events()) seen_.insert(event.at("event_id"));
}

Json Story::recent_events() const {
  Words words = {"log", "--since", format_rfc3339(since_)};
  for (const char* kind : {"claim", "release", "attempt", "submit", "close", "reopen"})
    words.insert(words.end(), {"--kind", kind});
  return repository_.grite(words).at("events");
}

void Story::tell(const Json& event, const Effort& effort, const Span& verb, const std::string& detail) {
  constexpr std::size_t kMostColumns = 120;
  const std::string first_line(fit(printable(detail.substr(0, detail.find('\n'))), kMostColumns));
  progress_.say({{event.at("actor_name"), Style::actor},
                 {" "},
                 verb,
                 {" " + effort.path},
                 {first_line.empty() ? "" : ": " + first_line, Style::dim}});
}

void Story::take_attempt(const Json& event, Effort& effort) {
  const Json& data = event.at("data");
  const std::string result = data.value("result", "");
  effort.candidates += data.value("tried", Json::array()).size();
  effort.note = data.value("summary", "");
  bool is_new = false;
  for (const std::string& tag : data.value("tags", Words())) {
    if (tag == kSameCodeTag) effort.same_code += data.value("tried", Json::array()).size();
    if (tag.starts_with(kTryPrefix)) is_new = effort.attempts.insert(tag).second;
  }
  if (result == "fixed" || result == "faster") {
    effort.fix = effort.note;
  } else if (is_new && result == "failed") {
    // A search records what it ruled out even when it goes on to a fix.
    const bool searched = !data.value("tried", Words()).empty();
    tell(event, effort, searched ? Span{"searched", Style::dim} : Span{"failed on", Style::warning},
         effort.note);
  }
}

void Story::take(const Json& event, Effort& effort) {
  const std::string kind = event.at("kind");
  if (kind == "attempt") {
    take_attempt(event, effort);
  } else if (kind == "claim") {
    effort.holder = event.at("actor_name");
    effort.held_since = wall_clock();
    tell(event, effort, {"took"});
  } else {
    effort.holder.clear();
    effort.closer = kind == "close" ? event.at("actor_name").get<std::string>() : "";
    if (kind == "close") tell(event, effort, {"closed", Style::good}, effort.fix);
  }
}

void Story::follow(std::size_t agents) {
  constexpr std::size_t kMostRows = 12;
  const Timestamp asked = wall_clock();
  for (const Json& event : recent_events()) {
    const auto effort = efforts_.find(event.at("subject"));
    if (effort != efforts_.end() && seen_.insert(event.at("event_id")).second) take(event, effort->second);
  }
  since_ = asked - kClockSkew;

  std::vector<std::string> rows(1);
  std::size_t closed = closed_before_;
  std::size_t candidates = 0;
  for (const auto& [id, effort] : efforts_) {
    closed += effort.closer.empty() ? 0 : 1;
    candidates += effort.candidates;
    if (effort.holder.empty() || rows.size() > kMostRows) continue;
    const auto held = std::chrono::floor<std::chrono::seconds>(wall_clock() - effort.held_since);
    rows.push_back(fmt::format("  {}  {}  {}", effort.holder, effort.path, format_duration(held)));
  }
  rows.front() = fmt::format("{} of {} closed, {} running, {} tried, {}", closed, efforts_.size(),
                             counted(static_cast<std::int64_t>(agents), "agent"),
                             counted(static_cast<std::int64_t>(candidates), "candidate"),
                             format_duration(std::chrono::floor<std::chrono::seconds>(progress_.elapsed())));
  progress_.show(std::move(rows));
}

}  // namespace grite::harness
