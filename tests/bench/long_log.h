#pragma once

#include <fmt/format.h>

#include <fstream>

#include "grite/base/parallel.h"
#include "grite/event/hash.h"
#include "grite/log/git_store.h"
#include "grite/log/message.h"
#include "tests/support/checkout.h"

namespace grite::test {

constexpr int kEventsPerTask = 10;

inline TaskId numbered_task(int number) {
  return hash_of<TaskId>(std::to_string(number));
}

/// The life of one task among 32 agents: three claims, a lost race, comments; every second task is closed.
inline std::vector<Event> task_life(int number, const std::vector<Signer>& agents) {
  std::vector<Event> events;
  const Timestamp start = from_unix_ms(1'700'000'000'000) + std::chrono::seconds{10 * number};
  const auto add = [&](int agent, Payload payload, Via via = Via::lane) {
    Draft draft = {
        numbered_task(number).hex(), std::move(payload), {}, {}, start + Duration{997 * events.size()}, via};
    if (!events.empty()) draft.after = {events.back().id};
    draft.request = hash_of<RequestId>(fmt::format("{} {}", number, events.size()));
    return events.emplace_back(sign(std::move(draft), agents[(number * 7 + agent) % agents.size()])).id;
  };
  const Claim claim = {start + std::chrono::hours{2}, {}, fmt::format("task-{}", number), "checkout"};
  add(0, Create{.fields = {fmt::format("Handle case {} in the parser", number),
                           "It fails on the second line.", number % 5},
                .labels = {fmt::format("area-{}", number % 10)}});
  add(1, Release{add(1, claim, Via::gate), ReleaseCause::holder, "Out of time"});
  add(2, Release{add(2, claim, Via::gate)});
  const EventId last = add(3, claim, Via::gate);
  add(4, Collision{.holder = events.back().actor, .rival = last, .expires = claim.expires});
  add(3, Comment{fmt::format("The fault is near line {}.", number % 911)});
  add(3, Renew{last, claim.expires + std::chrono::hours{1}}, Via::gate);
  number % 2 == 0 ? add(3, Close{last, "Done"}, Via::gate) : add(3, Release{last});
  return events;
}

inline std::vector<Signer> thirty_two_agents() {
  std::vector<Signer> agents;
  agents.reserve(32);
  for (int i = 0; i < 32; ++i)
    agents.emplace_back(hash_of<KeySeed>(std::to_string(i)), fmt::format("agent-{}", i));
  return agents;
}

/// Gives a clone that grite has not run in a log of `tasks` such lives, a commit for each event, in one pack.
inline void write_long_log(const Checkout& clone, int tasks) {
  open_git_store(clone.grite_dir());
  const std::vector<Signer> agents = thirty_two_agents();
  const Path stream_file = clone.grite_dir() / "stream";
  std::ofstream stream(stream_file);
  std::int64_t date = 1'000'000'000;
  constexpr int kBlock = 1000;
  for (int first = 0; first < tasks; first += kBlock) {
    std::vector<std::vector<Event>> lives(std::min(kBlock, tasks - first));
    parallel_for(lives.size(),
                 [&](std::size_t i) { lives[i] = task_life(first + static_cast<int>(i), agents); });
    for (const std::vector<Event>& life : lives) {
      for (const Event& event : life) {
        const std::string message = commit_message({&event, 1});
        stream << fmt::format("commit {}\ncommitter grite <grite@invalid> {} +0000\ndata {}\n{}\n", kHeadRef,
                              date++, message.size(), message);
      }
    }
  }
  stream.close();
  git(store_path(clone.grite_dir()), {"-c", "alias.load=!git fast-import --quiet <../stream", "load"});
  std::filesystem::remove(stream_file);
}

}  // namespace grite::test
