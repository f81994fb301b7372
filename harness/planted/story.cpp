#include "harness/planted/story.h"

#include <fmt/format.h>

namespace grite::harness::planted {

Thing Thing::file(std::string_view name) const {
  return {fmt::format("{}/{}", word, name), fmt::format("{}/{}", subject, name)};
}

Story::Story(Episode& episode, Venue venue, std::size_t first_act, kernels::Random& random, Titles& titles)
    : episode_(episode), venue_(venue), act_(first_act), random_(random), titles_(titles) {
  constexpr std::array kVenueNames = {"local", "offline", "gated", "apart"};
  episode_.venue = kVenueNames.at(static_cast<std::size_t>(venue));
  planner_ = {episode_.name + "-planner", venue == Venue::local ? kLoneClone : between(0, kLoneClone - 1)};
}

std::size_t Story::between(std::size_t least, std::size_t most) {
  return least + random_.next() % (most - least + 1);
}

Role Story::actor() {
  const std::size_t index = actor_count_++;
  return {fmt::format("{}-{}", episode_.name, static_cast<char>('a' + index)),
          spread() ? index % kLoneClone : planner_.clone};
}

Roles Story::actors(std::size_t count) {
  Roles roles;
  while (roles.size() < count) roles.push_back(actor());
  return roles;
}

Things Story::tasks(std::size_t count, const Words& flags) {
  Things things;
  while (things.size() < count) things.push_back(create(planner_, title().text(), flags));
  if (spread()) sync();
  return things;
}

Thing Story::path() {
  const std::string folder = fmt::format("src/{}/part{}", episode_.name, path_count_++);
  return {folder, "path:" + folder};
}

Thing Story::lock_file() {
  const std::string file = fmt::format("locks/{}-{}.txt", episode_.name, path_count_++);
  return {file, "lockfile:" + file};
}

Thing Story::create(const Role& role, const std::string& title, const Words& flags) {
  Words words = {"task", "create", "--title", title};
  words.insert(words.end(), flags.begin(), flags.end());
  run(role, std::move(words));
  const std::string name = fmt::format("@{}", task_count_++);
  return {name, name};
}

void Story::sync() {
  ++act_;
  cut_off_ = false;
}

void Story::run(const Role& role, Words words, Exit exit) {
  episode_.steps.push_back({.act = act_,
                            .offline = venue_ != Venue::gated || cut_off_,
                            .actor = role.name,
                            .clone = role.clone,
                            .ahead = role.ahead,
                            .words = std::move(words),
                            .exit = exit});
}

void Story::act(const Role& role, const std::string& verb, const Thing& thing, const Words& flags,
                Exit exit) {
  Words words = thing.is_task() ? Words{verb, thing.word} : Words{verb, "path", thing.word};
  words.insert(words.end(), flags.begin(), flags.end());
  run(role, std::move(words), exit);
}

void Story::wait_in_vain(const Role& role, const Thing& thing, Duration patience) {
  act(role, "claim", thing, {"--wait", fmt::format("{}ms", patience.count())}, Exit::conflict);
  episode_.steps.back().waits = true;
}

void Story::complete(const Role& role, const Thing& thing) {
  claim(role, thing);
  finish(role, thing);
}

void Story::hold_and_release(const Role& role, const Thing& thing) {
  claim(role, thing);
  release(role, thing);
}

void Story::comment(const Role& role, const Thing& task) {
  run(role, {"task", "comment", task.word, "--body", fmt::format("Note {}", episode_.steps.size())});
}

void Story::update(const Role& role, const Thing& task, const std::string& flag, const std::string& value) {
  run(role, {"task", "update", task.word, flag, value});
}

void Story::import_locks(std::vector<LockCommit> history) {
  run(planner_, {"import", "--format", "lockfiles", "--dir", "locks"});
  episode_.steps.back().history = std::move(history);
}

void Story::expect(std::string_view mode, const Things& subjects, const Roles& actors,
                   const Roles& counterparts) {
  Fault fault = {.mode = std::string(mode)};
  for (const Thing& thing : subjects) fault.subjects.push_back(thing.subject);
  for (const Role& role : actors) fault.actors.push_back(role.name);
  for (const Role& role : counterparts) fault.counterparts.push_back(role.name);
  episode_.faults.push_back(std::move(fault));
}

}  // namespace grite::harness::planted
