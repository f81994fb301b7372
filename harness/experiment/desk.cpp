#include "harness/experiment/desk.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/stop.h"

namespace grite::harness::experiment {

namespace {

TaskNumber number_of(const Json& task) {
  return task_number(task.at("aliases").at(0).get<std::string>());
}

}  // namespace

std::string write_key(std::string_view kind, std::string_view actor, std::string_view subject) {
  return fmt::format("{} of {} by {}", kind, subject, actor);
}

Desk::Desk(const Seat& seat, Workplace clone, bool shares)
    : seat_(seat), clone_(std::move(clone)), shares_(shares) {}

void Desk::join() const {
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

std::optional<TaskNumber> Desk::claim_task() {
  const auto data = attempt({"claim", "task"});
  if (!data) return std::nullopt;
  note("claim", data->at("task").at("id"));
  return number_of(data->at("task"));
}

bool Desk::lease(TaskNumber task) {
  if (!attempt({"claim", "path", task_name(task)})) return false;
  note("claim", "path:" + task_name(task));
  return true;
}

void Desk::release(TaskNumber task) {
  if (const auto data = attempt({"release", "path", task_name(task)})) {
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

LogTactic::LogTactic(Seat& seat, bool shares_tasks) : seat_(seat), tasks_(seat, seat.tasks, shares_tasks) {
  tasks_.join();
  if (seat.leases) leases_.emplace(seat, *seat.leases);
}

bool LogTactic::lease(TaskNumber task) {
  return !leases_ || !seat_.online || leases_->lease(task);
}

void LogTactic::release(TaskNumber task) {
  if (leases_ && seat_.online) leases_->release(task);
}

bool LogTactic::finish(const Work& work) {
  const bool closed = tasks_.edit_and_close(work);
  release(work.task);
  return closed;
}

void LogTactic::clear_after(const Work& work) {
  (leases_ ? *leases_ : tasks_).release_by_force(work.agent);
}

void LogTactic::reconnect() {
  tasks_.refresh();
}

void LogTactic::deliver() {
  tasks_.deliver();
}

bool LogTactic::catch_up() {
  return tasks_.sync();
}

Json LogTactic::record() const {
  Words writes = tasks_.writes();
  if (leases_) writes.insert(writes.end(), leases_->writes().begin(), leases_->writes().end());
  return writes;
}

}  // namespace grite::harness::experiment
