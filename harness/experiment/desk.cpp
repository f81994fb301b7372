#include "harness/experiment/desk.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/stop.h"

namespace grite::harness::experiment {

std::string lease_name(TaskNumber task) {
  return fmt::format("lease-{}", task);
}

std::string write_key(std::string_view kind, std::string_view actor, std::string_view subject) {
  return fmt::format("{} of {} by {}", kind, subject, actor);
}

TaskNumber number_of(const Json& task) {
  return task_number(task.at("aliases").at(0).get<std::string>());
}

Desk::Desk(const Seat& seat, Workplace clone, bool shares)
    : seat_(seat), clone_(std::move(clone)), shares_(shares) {
  // A seat that has been worked from has joined already, and a sync would show it the others' closes.
  if (!clone_.grite({"status", "--offline"}).at("sync").at("joined")) sync();
}

std::optional<Json> Desk::attempt(Words arguments) const {
  throw_if_interrupted();
  if (!shares_ || !seat_.online) arguments.emplace_back("--offline");
  Answer answer = clone_.ask(arguments);
  if (answer.ok()) return std::move(answer.data);
  if (answer.exit == Exit::conflict || answer.exit == Exit::not_found) return std::nullopt;
  throw Error(answer.exit, fmt::format("`grite {}` failed: {}", fmt::join(arguments, " "),
                                       answer.error.at("message").get<std::string>()));
}

void Desk::note(std::string_view kind, const Json& subject) {
  writes_.push_back(write_key(kind, seat_.name, subject.get<std::string>()));
}

std::optional<Json> Desk::claim(const std::string& name) {
  const auto data = attempt(name.empty() ? Words{"claim", "task"} : Words{"claim", "task", name});
  if (!data) return std::nullopt;
  note("claim", data->at("task").at("id"));
  return data->at("task");
}

void Desk::release(const std::string& name) {
  if (const auto data = attempt({"release", name})) {
    for (const Json& item : data->at("released")) note("release", item.at("subject"));
  }
}

void Desk::release_by_force(const std::string& holder) {
  if (const auto data = attempt({"release", "--force", "--holder", holder})) {
    for (const Json& item : data->at("released")) note("release", item.at("subject"));
  }
}

bool Desk::edit_and_close(const Work& work) {
  const std::string name = task_name(work.task);
  const Json id =
      clone_.grite({"task", "update", name, "--body", note_of(work), "--offline"}).at("task").at("id");
  note("update", id);
  if (!attempt({"close", name, "--reason", note_of(work)})) return false;
  note("close", id);
  return true;
}

std::vector<TaskNumber> Desk::ready_tasks() const {
  const Json data = clone_.grite({"task", "list", "--ready", "--offline"});
  std::vector<TaskNumber> ready;
  for (const Json& task : data.at("tasks")) ready.push_back(number_of(task));
  std::ranges::sort(ready);
  return ready;
}

bool Desk::is_ready(TaskNumber task) const {
  return clone_.grite({"task", "show", task_name(task), "--offline"}).at("task").at("ready");
}

void Desk::refresh() const {
  if (shares_ && seat_.online) sync();
}

void Desk::deliver() const {
  const Json state = clone_.grite({"status", "--offline"}).at("sync");
  if (state.at("unsent") != 0 || state.at("pending") != 0) sync();
}

bool Desk::sync() const {
  throw_if_interrupted();
  return clone_.grite({"sync"}).at("pushed");
}

LogTactic::LogTactic(Seat& seat, bool shares_tasks) : seat_(seat) {
  desks_.emplace_back(seat, seat.tasks, shares_tasks);
  if (seat.leases) desks_.emplace_back(seat, *seat.leases);
}

bool LogTactic::finish(const Work& work) {
  const bool closed = tasks().edit_and_close(work);
  if (seat_.leases) claims().release(lease_name(work.task));
  return closed;
}

void LogTactic::clear_after(const Work& work) {
  claims().release_by_force(work.agent);
}

void LogTactic::reconnect() {
  for (const Desk& desk : desks_) desk.refresh();
}

void LogTactic::deliver() {
  for (const Desk& desk : desks_) desk.deliver();
}

bool LogTactic::catch_up() {
  return std::ranges::count_if(desks_, &Desk::sync) > 0;
}

Json LogTactic::record() const {
  Words writes;
  for (const Desk& desk : desks_) writes.insert(writes.end(), desk.writes().begin(), desk.writes().end());
  return writes;
}

}  // namespace grite::harness::experiment
