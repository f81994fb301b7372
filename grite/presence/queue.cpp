#include "grite/presence/queue.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "grite/os/file.h"
#include "grite/os/system_world.h"

namespace grite {
namespace {

constexpr const char* kPassedOver = ".passed";

std::string ticket_text(const Actor& actor, const Request& request) {
  Json json = {{"actor_id", actor.id.hex()}, {"actor_name", actor.name}};
  if (const auto* claim = std::get_if<ClaimRequest>(&request)) {
    json["task"] = claim->task ? claim->task->hex() : "";
    json["labels"] = claim->labels;
  } else {
    for (const Glob& glob : std::get<PathClaimRequest>(request).globs)
      json["paths"].push_back({{"glob", glob.text}, {"file", glob.file}});
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Request request_in(const Json& json) {
  if (!json.contains("paths"))
    return ClaimRequest{TaskId::parse(json.at("task").get<std::string>()), json.at("labels")};
  PathClaimRequest request;
  for (const Json& path : json.at("paths")) request.globs.push_back({path.at("glob"), path.at("file")});
  return request;
}

/// Nothing if it has gone, or is no ticket.
std::optional<Ticket> read_ticket(const std::filesystem::path& file) {
  try {
    const Json json = Json::parse(read_file_if_exists(file).value_or(""));
    const auto actor = ActorId::parse(json.at("actor_id").get<std::string>());
    return Ticket{file.filename(), {actor.value_or(ActorId{}), json.at("actor_name")}, request_in(json)};
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

/// What the name of the next ticket starts with.
std::string next_number(const std::vector<std::string>& names) {
  std::uint64_t last = 0;
  for (const std::string& name : names) std::from_chars(name.data(), name.data() + name.size(), last);
  return fmt::format("{:012}", last + 1);
}

}  // namespace

Queue::Queue(const std::filesystem::path& grite_dir) : folder_(grite_dir / "queue") {
  if (const auto names = finished_names(folder_); !names.empty()) place_ = next_number(names);
}

Queue::~Queue() {
  if (own_) discard(place_);
}

void Queue::join(const Actor& actor, const Request& request) {
  // No name is ever used twice, so whoever discards a void ticket cannot hit a live one.
  place_ = next_number(finished_names(folder_)) + "-" + SystemWorld().random_id<RequestId>().hex();
  own_.emplace(folder_ / place_, ticket_text(actor, request), false);
}

std::vector<Ticket> Queue::ahead() const {
  std::vector<Ticket> tickets;
  if (place_.empty()) return tickets;
  for (const std::string& name : finished_names(folder_)) {
    if (name >= place_) break;
    if (!is_held(folder_ / name)) {
      discard(name);
    } else if (!exists(folder_ / (name + kPassedOver))) {
      if (auto ticket = read_ticket(folder_ / name)) tickets.push_back(std::move(*ticket));
    }
  }
  return tickets;
}

void Queue::pass_over(const Ticket& ticket) const {
  const std::filesystem::path mark = folder_ / (ticket.name + kPassedOver);
  const Fd made(::open(mark.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (!made && errno != ENOENT) throw file_error("create", mark, errno);
  if (!is_held(folder_ / ticket.name)) discard(ticket.name);
}

void Queue::attend() const {
  ::unlink((folder_ / (place_ + kPassedOver)).c_str());
}

void Queue::discard(const std::string& name) const {
  ::unlink((folder_ / name).c_str());
  remove_with_folder(folder_ / (name + kPassedOver));
}

}  // namespace grite
