#include "harness/planted/ways.h"

// Claims that overlap, lapse, or lead nowhere.

namespace grite::harness::planted {
namespace {

using std::chrono::minutes;

template <bool OfTask>
void claim_in_several_clones(Story& s) {
  const Thing thing = OfTask ? s.task() : s.path();
  const Roles all = s.actors(OfTask ? 2 : s.between(2, 3));
  const std::size_t first = s.between(0, all.size() - 1);
  for (std::size_t i = 0; i < all.size(); ++i) s.claim(all[(first + i) % all.size()], thing);
  s.expect(kDoubleClaim, {thing}, all);
}

template <bool Overlap>
void hold_and_let_go_apart(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  s.claim(two[0], task);
  s.release(two[0].at(minutes(10)), task);
  s.claim(two[1].at(minutes(Overlap ? 8 : 12)), task);
  s.release(two[1].at(minutes(20)), task);
  // Whatever the clocks say, neither claim saw the other's end.
  s.expect(kDoubleClaim, {task}, two);
}

void one_lock_file_on_two_branches(Story& s) {
  const Thing lock = s.lock_file();
  const Roles two = s.actors(2);
  s.import_locks({{two[0].name},
                  {two[0].name, {0}, {lock.word}},
                  {two[1].name, {0}, {lock.word}},
                  {two[0].name, {1, 2}},
                  {two[0].name, {3}, {}, {lock.word}}});
  s.expect(kDoubleClaim, {lock}, two);
}

void one_lock_file_in_turn(Story& s) {
  const Thing lock = s.lock_file();
  const Roles two = s.actors(2);
  s.import_locks({{two[0].name, {}, {lock.word}},
                  {two[0].name, {0}, {}, {lock.word}},
                  {two[1].name, {1}, {lock.word}},
                  {two[1].name, {2}, {}, {lock.word}}});
}

void hand_over_across_a_sync(Story& s) {
  const Thing thing = s.task_or_path();
  const Roles two = s.actors(2);
  s.hold_and_release(two[0], thing);
  s.sync();
  s.complete(two[1], thing);
}

template <bool TakenOver>
void lease_runs_out(Story& s) {
  const Thing thing = s.task_or_path();
  const Roles two = s.actors(2);
  s.claim_briefly(two[0], thing);
  if (s.coin()) s.act(two[0], "renew", thing, {"--ttl", "20m"});
  s.sync();
  if (TakenOver) s.complete(two[1], thing);
  s.expect(kAbandoned, {thing}, {two[0]}, TakenOver ? Roles{two[1]} : Roles{});
}

void swept_by_holder(Story& s) {
  Things things = s.tasks(s.between(1, 2));
  if (s.coin()) things.push_back(s.path());
  const Roles two = s.actors(2);
  for (const Thing& thing : things) s.claim(two[0], thing);
  s.run(two[1], {"release", "--force", "--holder", two[0].name});
  for (const Thing& thing : things) s.expect(kAbandoned, {thing}, {two[0]}, {two[1]});
}

template <std::size_t Count>
void lock_files_removed_at_once(Story& s) {
  const Roles two = s.actors(2);
  std::vector<LockCommit> history = {{two[1].name}};
  Words files;
  for (std::size_t i = 0; i < Count; ++i) {
    const Thing lock = s.lock_file();
    history.push_back({two[0].name, {i}, {lock.word}});
    files.push_back(lock.word);
    if (Count >= 5) s.expect(kAbandoned, {lock}, {two[0]}, {two[1]});
  }
  history.push_back({two[1].name, {Count}, {}, files});
  s.import_locks(std::move(history));
}

void renewed_in_time(Story& s) {
  const Thing thing = s.task_or_path();
  const Role role = s.actor();
  s.claim_briefly(role, thing);
  s.act(role.at(minutes(9)), "renew", thing, {"--ttl", "30m"});
  s.sync();
  s.finish(role, thing);
}

void late_but_not_replaced(Story& s) {
  const Thing task = s.task();
  const Role role = s.actor();
  s.claim_briefly(role, task);
  s.sync();
  s.comment(role, task);
  s.act(role, s.coin() ? "close" : "release", task);
}

void still_held_at_the_end(Story& s) {
  const Thing thing = s.task_or_path();
  s.claim(s.actor(), thing);
}

/// Leaves the first of `two` fenced, by a takeover or by force.
void fence(Story& s, const Thing& thing, const Roles& two, bool by_force) {
  if (by_force) {
    s.claim(two[0], thing);
    s.act(two[1], "release", thing, {"--force"});
  } else {
    s.claim_briefly(two[0], thing);
    s.sync();
    s.claim(two[1], thing);
  }
  s.expect(kAbandoned, {thing}, {two[0]}, {two[1]});
}

void write_on(Story& s, const Role& role, const Thing& task) {
  if (s.coin()) {
    s.comment(role, task);
  } else {
    s.update(role, task, "--body", "Half done");
  }
}

template <bool ByForce>
void edit_when_fenced(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  fence(s, task, two, ByForce);
  // Its lease still runs, so the holder must have seen the release.
  if (ByForce) s.sync();
  write_on(s, two[0].at(minutes(s.between(1, 20))), task);
  s.expect(kZombie, {task}, {two[0]}, {two[1]});
}

void edit_unaware_within_the_lease(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  s.claim(two[0], task);
  s.sync();
  s.act(two[1], "release", task, {"--force"});
  write_on(s, two[0].at(minutes(s.between(1, 20))), task);
  s.expect(kAbandoned, {task}, {two[0]}, {two[1]});
}

void renew_when_fenced(Story& s) {
  const Thing thing = s.task_or_path();
  const Roles two = s.actors(2);
  fence(s, thing, two, s.coin());
  s.refuse(two[0], thing, "renew");
  s.expect(kZombie, {thing}, {two[0]}, {two[1]});
}

void close_when_fenced(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  fence(s, task, two, false);
  s.refuse(two[0], task, "close");
  s.close(two[1], task);
  s.expect(kZombie, {task}, {two[0]}, {two[1]});
  s.expect(kRace, {task}, two);
}

void edit_after_losing_a_claim(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  s.claim(two[0], task);
  s.claim(two[1], task);
  // The lower clone syncs first, and wins.
  s.sync();
  write_on(s, two[1], task);
  s.expect(kZombie, {task}, {two[1]}, {two[0]});
  s.expect(kDoubleClaim, {task}, two);
}

void silent_when_fenced(Story& s) {
  const Things tasks = s.tasks(2);
  const Roles two = s.actors(2);
  fence(s, tasks[0], two, s.coin());
  s.comment(two[1], tasks[0]);
  s.complete(two[0], tasks[1]);
}

void claim_again_and_write(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  fence(s, task, two, true);
  s.claim(two[0], task);
  write_on(s, two[0], task);
  s.close(two[0], task);
}

void comment_after_a_hand_over(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  s.hold_and_release(two[0], task);
  s.claim(two[1], task);
  s.comment(two[0], task);
}

template <std::size_t Least, std::size_t Most>
void passed_around(Story& s) {
  const Thing task = s.task();
  const Roles all = s.actors(s.between(Least, Most));
  for (const Role& role : all) s.hold_and_release(role, task);
  if (Least >= 3) s.expect(kChurn, {task}, all);
}

void one_actor_keeps_trying(Story& s) {
  const Thing task = s.task();
  const Role role = s.actor();
  for (int i = 0; i < 3; ++i) s.hold_and_release(role, task);
  s.expect(kChurn, {task}, {role});
}

void each_holder_dies(Story& s) {
  const Thing task = s.task();
  const Roles all = s.actors(3);
  for (std::size_t i = 0; i < all.size(); ++i) {
    s.claim_briefly(all[i], task);
    s.sync();
    s.expect(kAbandoned, {task}, {all[i]}, i + 1 < all.size() ? Roles{all[i + 1]} : Roles{});
  }
  s.expect(kChurn, {task}, all);
}

void a_close_between_claims(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  s.hold_and_release(two[0], task);
  s.complete(two[1], task);
  s.reopen(two[1], task);
  for (const Role& role : two) s.hold_and_release(role, task);
}

void a_path_in_turns(Story& s) {
  const Thing path = s.path();
  for (const Role& role : s.actors(4)) s.hold_and_release(role, path);
}

void two_claims_and_renewals(Story& s) {
  const Thing task = s.task();
  for (const Role& role : s.actors(2)) {
    s.claim(role, task);
    s.sync();
    s.act(role, "renew", task);
    s.release(role, task);
  }
}

}  // namespace

Ways double_claim_ways() {
  return {{{"a task in two clones", claim_in_several_clones<true>, Venue::apart},
           {"a path in several clones", claim_in_several_clones<false>, Venue::apart},
           {"both let go before the sync", hold_and_let_go_apart<true>, Venue::apart},
           {"unaware, but one after the other", hold_and_let_go_apart<false>, Venue::apart},
           {"a lock file on two branches", one_lock_file_on_two_branches, Venue::local}},
          {{"a hand-over across a sync", hand_over_across_a_sync, Venue::apart},
           {"a lock file in turn", one_lock_file_in_turn, Venue::local}}};
}

Ways abandoned_ways() {
  return {{{"runs out and is taken over", lease_runs_out<true>},
           {"runs out unnoticed", lease_runs_out<false>},
           {"swept by force", swept_by_holder},
           {"five lock files removed at once", lock_files_removed_at_once<5>, Venue::local}},
          {{"renewed in time", renewed_in_time},
           {"late, but not replaced", late_but_not_replaced},
           {"still held at the end", still_held_at_the_end},
           {"four lock files removed at once", lock_files_removed_at_once<4>, Venue::local}}};
}

Ways zombie_ways() {
  return {{{"edit after a takeover", edit_when_fenced<false>},
           {"edit after a release by force", edit_when_fenced<true>},
           {"renew when fenced", renew_when_fenced},
           {"close when fenced", close_when_fenced},
           {"edit after losing an offline claim", edit_after_losing_a_claim, Venue::apart}},
          {{"fenced, and works elsewhere", silent_when_fenced},
           {"edit unaware of a release by force", edit_unaware_within_the_lease, Venue::apart},
           {"claims again, then writes", claim_again_and_write},
           {"late, but not replaced", late_but_not_replaced},
           {"comment after a hand-over", comment_after_a_hand_over}}};
}

Ways churn_ways() {
  return {{{"three give it up", passed_around<3, 3>},
           {"more give it up", passed_around<4, 5>},
           {"one actor keeps trying", one_actor_keeps_trying},
           {"each holder dies", each_holder_dies}},
          {{"two give it up", passed_around<2, 2>},
           {"a close between the claims", a_close_between_claims},
           {"a path in turns", a_path_in_turns},
           {"two claims, renewed", two_claims_and_renewals}}};
}

}  // namespace grite::harness::planted
