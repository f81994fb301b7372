#include <fmt/format.h>

#include "harness/planted/ways.h"

// Actors that are kept from what others hold.

namespace grite::harness::planted {
namespace {

constexpr Duration kShortWait = std::chrono::milliseconds(300);

template <std::size_t Least, std::size_t Most>
void refused_repeatedly(Story& s) {
  const Thing thing = s.task_or_path();
  const Role holder = s.actor();
  const Roles askers = s.actors(s.between(1, 2));
  s.claim(holder, thing);
  for (std::size_t left = s.between(Least, Most); left > 0; --left) {
    for (const Role& asker : askers) s.refuse(asker, thing);
  }
  s.finish(holder, thing);
  if (Least < 3) return;
  for (const Role& asker : askers) s.expect(kStarvation, {thing}, {asker}, {holder});
}

void refused_a_file_of_a_folder(Story& s) {
  const Thing folder = s.path();
  const Thing file = folder.file("main.c");
  const Roles two = s.actors(2);
  s.claim(two[0], folder);
  for (int i = 0; i < 3; ++i) s.refuse(two[1], file);
  s.release(two[0], folder);
  s.expect(kStarvation, {file, folder}, {two[1]}, {two[0]});
}

void passed_over_by_each_holder(Story& s) {
  const Thing path = s.path();
  const Role starved = s.actor();
  const Roles holders = s.actors(s.between(3, 4));
  for (const Role& holder : holders) {
    s.claim(holder, path);
    s.refuse(starved, path);
    s.release(holder, path);
  }
  s.expect(kStarvation, {path}, {starved}, holders);
}

void beaten_to_each_task(Story& s) {
  const Things tasks = s.tasks(s.between(3, 4));
  const Role starved = s.actor();
  const Roles winners = s.actors(s.between(1, 2));
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Role& winner = winners[i % winners.size()];
    s.claim(winner, tasks[i]);
    s.refuse(starved, tasks[i]);
    s.close(winner, tasks[i]);
  }
  s.expect(kStarvation, tasks, {starved}, winners);
}

template <bool Long>
void wait_and_give_up(Story& s) {
  const Thing thing = s.task_or_path();
  const Roles two = s.actors(2);
  s.claim(two[0], thing);
  s.wait_in_vain(two[1], thing, Long ? kLongWait + kShortWait : kShortWait);
  s.finish(two[0], thing);
  if (Long) s.expect(kStarvation, {thing}, {two[1]}, {two[0]});
}

void a_turn_between_refusals(Story& s) {
  const Thing path = s.path();
  const Roles two = s.actors(2);
  for (int round = 0; round < 2; ++round) {
    s.claim(two[0], path);
    s.refuse(two[1], path);
    s.refuse(two[1], path);
    s.release(two[0], path);
    if (round == 0) s.hold_and_release(two[1], path);
  }
}

/// Without one clock, this is the log of an actor that is beaten to each task in turn.
template <std::size_t Count>
void refused_held_tasks(Story& s) {
  const Things tasks = s.tasks(Count);
  const Roles two = s.actors(2);
  for (const Thing& task : tasks) s.claim(two[0], task);
  for (const Thing& task : tasks) s.refuse(two[1], task);
  if (Count >= 3) s.expect(kStarvation, tasks, {two[1]}, {two[0]});
}

enum class Line : std::uint8_t { refused, queued, files };

template <Line How, std::size_t Least, std::size_t Most>
void line_up(Story& s) {
  const Thing thing = How == Line::files ? s.path() : s.task_or_path();
  const Role holder = s.actor();
  const Roles line = s.actors(s.between(Least, Most));
  s.claim(holder, thing);
  for (const Role& role : line) {
    if (How == Line::queued) {
      s.wait_in_vain(role, thing, kShortWait);
    } else {
      s.refuse(role, How == Line::files ? thing.file(fmt::format("{}.c", role.name)) : thing);
    }
  }
  s.finish(holder, thing);
  if (Least >= 3) s.expect(kConvoy, {thing}, line, {holder});
}

void starve_in_a_convoy(Story& s) {
  const Thing thing = s.task_or_path();
  const Role holder = s.actor();
  const Roles line = s.actors(3);
  s.claim(holder, thing);
  for (const Role& role : line) s.refuse(role, thing);
  s.refuse(line[0], thing);
  s.refuse(line[0], thing);
  s.expect(kConvoy, {thing}, line, {holder});
  s.expect(kStarvation, {thing}, {line[0]}, {holder});
}

void two_behind_each_hold(Story& s) {
  const Thing thing = s.task_or_path();
  for (const Role& holder : s.actors(2)) {
    s.claim(holder, thing);
    for (const Role& role : s.actors(2)) s.refuse(role, thing);
    s.release(holder, thing);
  }
}

enum class Ring : std::uint8_t { tasks, paths, mixed };

Things ring_of(Story& s, Ring ring, std::size_t size) {
  Things things = ring == Ring::paths ? Things{} : s.tasks(ring == Ring::tasks ? size : 1);
  while (things.size() < size) things.push_back(s.path());
  return things;
}

template <Ring Of, bool Closed>
void ask_for_the_next(Story& s) {
  const std::size_t size = s.between(2, 4);
  const Things things = ring_of(s, Of, size);
  const Roles roles = s.actors(size);
  for (std::size_t i = 0; i < size; ++i) s.claim(roles[i], things[i]);
  const std::size_t first = s.between(0, size - 1);
  for (std::size_t i = first; i < first + size - (Closed ? 0 : 1); ++i) {
    s.refuse(roles[i % size], things[(i + 1) % size]);
  }
  if (s.coin()) {
    for (std::size_t i = 0; i < size; ++i) s.release(roles[i], things[i]);
  }
  if (Closed) s.expect(kDeadlock, things, roles);
}

void queue_for_each_others_files(Story& s) {
  const Things folders = {s.path(), s.path()};
  const Things files = {folders[0].file("a.c"), folders[1].file("b.c")};
  const Roles two = s.actors(2);
  s.claim(two[0], folders[0]);
  s.claim(two[1], folders[1]);
  s.wait_in_vain(two[0], files[1], kShortWait);
  s.wait_in_vain(two[1], files[0], kShortWait);
  s.expect(kDeadlock, {folders[0], folders[1], files[0], files[1]}, two);
}

void let_go_before_asking(Story& s) {
  const Things things = ring_of(s, Ring::mixed, 2);
  const Roles two = s.actors(2);
  s.claim(two[0], things[0]);
  s.claim(two[1], things[1]);
  s.refuse(two[0], things[1]);
  s.release(two[1], things[1]);
  s.refuse(two[1], things[0]);
}

void refuse_each_other_in_turn(Story& s) {
  const Things things = ring_of(s, Ring::mixed, 2);
  const Roles two = s.actors(2);
  for (std::size_t i = 0; i < 2; ++i) {
    s.claim(two[i], things[i]);
    s.refuse(two[1 - i], things[i]);
    s.finish(two[i], things[i]);
  }
}

}  // namespace

Ways starvation_ways() {
  return {{{"refused three times", refused_repeatedly<3, 3>},
           {"refused more often", refused_repeatedly<4, 5>},
           {"refused a file of a held folder", refused_a_file_of_a_folder},
           {"passed over by each holder", passed_over_by_each_holder},
           {"beaten to each task", beaten_to_each_task},
           {"three tasks that one actor holds", refused_held_tasks<3>},
           {"a long wait", wait_and_give_up<true>}},
          {{"refused twice", refused_repeatedly<2, 2>},
           {"a turn between refusals", a_turn_between_refusals},
           {"two tasks that one actor holds", refused_held_tasks<2>},
           {"a short wait", wait_and_give_up<false>}}};
}

Ways convoy_ways() {
  return {{{"three are refused", line_up<Line::refused, 3, 3>},
           {"more are refused", line_up<Line::refused, 4, 6>},
           {"they queue", line_up<Line::queued, 3, 4>},
           {"each wants a file of the folder", line_up<Line::files, 3, 4>},
           {"one of them starves", starve_in_a_convoy}},
          {{"two queue", line_up<Line::queued, 2, 2>},
           {"two want a file of the folder", line_up<Line::files, 2, 2>},
           {"at most two, twice each", refused_repeatedly<2, 2>},
           {"two behind each of two holds", two_behind_each_hold}}};
}

Ways deadlock_ways() {
  return {{{"a ring of tasks", ask_for_the_next<Ring::tasks, true>},
           {"a ring of paths", ask_for_the_next<Ring::paths, true>},
           {"a ring of a task and paths", ask_for_the_next<Ring::mixed, true>},
           {"queue for each other's files", queue_for_each_others_files}},
          {{"a ring with a gap", ask_for_the_next<Ring::mixed, false>},
           {"let go before asking", let_go_before_asking},
           {"refuse each other in turn", refuse_each_other_in_turn}}};
}

}  // namespace grite::harness::planted
