#include "harness/planted/ways.h"

// Work that is finished twice, or too soon.

namespace grite::harness::planted {
namespace {

void close_after_the_winner(Story& s) {
  const Thing task = s.task();
  const Roles all = s.actors(s.between(2, 4));
  if (s.coin()) s.claim(all[0], task);
  s.close(all[0], task);
  for (std::size_t i = 1; i < all.size(); ++i) s.refuse(all[i], task, "close");
  s.expect(kRace, {task}, all);
}

void close_under_the_holder(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  s.claim(two[0], task);
  s.refuse(two[1], task, "close");
  s.close(two[0], task);
  s.expect(kRace, {task}, two);
}

void close_in_two_clones(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  const std::size_t first = s.between(0, 1);
  s.close(two[first], task);
  s.close(two[1 - first].at(std::chrono::minutes(s.between(1, 20))), task);
  s.expect(kRace, {task}, two);
  s.expect(kRediscovery, {task}, two);
}

void two_reviewers_accept(Story& s) {
  const Thing task = s.task();
  const Role author = s.actor();
  const Roles reviewers = s.actors(2);
  s.claim(author, task);
  s.act(author, "submit", task);
  s.close(reviewers[0], task);
  s.refuse(reviewers[1], task, "close");
  s.expect(kRace, {task}, reviewers, {author});
}

void race_after_a_reopen(Story& s) {
  const Thing task = s.task();
  const Role first = s.actor();
  const Roles two = s.actors(2);
  s.close(first, task);
  s.reopen(first, task);
  s.sync();
  s.close(two[0], task);
  s.refuse(two[1], task, "close");
  s.expect(kRace, {task}, two);
}

void one_actor_closes_twice(Story& s) {
  const Thing task = s.task();
  const Role role = s.actor();
  s.complete(role, task);
  s.refuse(role, task, "close");
}

void done_again_after_a_reopen(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  s.complete(two[0], task);
  s.reopen(two[0], task);
  s.complete(two[1], task);
}

void refused_a_claim_while_held(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  s.claim(two[0], task);
  s.refuse(two[1], task);
  s.close(two[0], task);
}

template <bool Submitted>
void ask_for_finished_work(Story& s) {
  const Thing task = s.task();
  const Role finisher = s.actor();
  s.claim(finisher, task);
  s.act(finisher, Submitted ? "submit" : "close", task);
  if (s.coin()) s.sync();
  for (const Role& late : s.actors(s.between(1, 2))) {
    for (std::size_t tries = s.between(1, 2); tries > 0; --tries) s.refuse(late, task);
    s.expect(kRediscovery, {task}, {late}, {finisher});
  }
}

template <bool Closes>
void redo_unaware(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  const std::size_t first = s.between(0, 1);
  const Role late = two[1 - first].at(std::chrono::minutes(s.between(1, 20)));
  s.complete(two[first], task);
  s.claim(late, task);
  if (Closes) s.close(late, task);
  // Neither saw the other: the claims overlap, and of two completions neither is the later.
  s.expect(kDoubleClaim, {task}, two);
  if (Closes) {
    s.expect(kRediscovery, {task}, two);
    s.expect(kRace, {task}, two);
  } else {
    s.expect(kRediscovery, {task}, {late}, {two[first]});
  }
}

void ask_for_own_work(Story& s) {
  const Thing task = s.task();
  const Role role = s.actor();
  s.complete(role, task);
  s.refuse(role, task);
}

void comment_on_finished_work(Story& s) {
  const Thing task = s.task();
  s.complete(s.actor(), task);
  s.sync();
  s.comment(s.actor(), task);
}

Thing task_with_check(Story& s, const char* argument) {
  return s.task({"--check", std::string(kCheck), "--check-arg", argument});
}

template <bool Tried>
void force_past_the_check(Story& s) {
  const Thing task = task_with_check(s, "bad");
  const Role role = s.actor();
  if (Tried || s.coin()) s.claim(role, task);
  if (Tried) s.act(role, "close", task, {}, Exit::check_failed);
  s.act(role, "close", task, {"--force"});
  s.expect(kPremature, {task}, {role});
}

template <int Minutes>
void reopened_after(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  s.complete(two[0], task);
  Duration left = std::chrono::minutes(Minutes);
  for (; left >= kActLength; left -= kActLength) s.sync();
  s.reopen(two[1].at(left), task);
  if (Minutes < 60) s.expect(kPremature, {task}, {two[0]}, {two[1]});
}

void force_without_a_check(Story& s) {
  const Thing task = s.task();
  s.act(s.actor(), "close", task, {"--force"});
}

void pass_at_the_second_try(Story& s) {
  const Thing task = task_with_check(s, "bad");
  const Role role = s.actor();
  s.claim(role, task);
  s.act(role, "close", task, {}, Exit::check_failed);
  s.update(role, task, "--check-arg", "good");
  s.close(role, task);
}

void accept_checked_work(Story& s) {
  const Thing task = task_with_check(s, "good");
  const Roles two = s.actors(2);
  s.claim(two[0], task);
  s.act(two[0], "submit", task);
  s.close(two[1], task);
}

}  // namespace

Ways race_ways() {
  return {{{"close after the winner", close_after_the_winner},
           {"close under the holder", close_under_the_holder},
           {"close in two clones", close_in_two_clones, Venue::apart},
           {"two reviewers accept", two_reviewers_accept},
           {"race after a reopen", race_after_a_reopen}},
          {{"one actor closes twice", one_actor_closes_twice},
           {"closes in two open periods", done_again_after_a_reopen},
           {"the rival only claims", refused_a_claim_while_held}}};
}

Ways rediscovery_ways() {
  return {{{"ask for a closed task", ask_for_finished_work<false>},
           {"ask for a submitted task", ask_for_finished_work<true>},
           {"claim it unaware", redo_unaware<false>, Venue::apart},
           {"do it again unaware", redo_unaware<true>, Venue::apart}},
          {{"ask for one's own work", ask_for_own_work},
           {"claim after a reopen", done_again_after_a_reopen},
           {"ask before it is done", refused_a_claim_while_held},
           {"comment on finished work", comment_on_finished_work}}};
}

Ways premature_ways() {
  return {{{"force after a failed check", force_past_the_check<true>},
           {"force without running the check", force_past_the_check<false>},
           {"reopened at once", reopened_after<0>},
           {"reopened after 55 minutes", reopened_after<55>}},
          {{"reopened after 66 minutes", reopened_after<66>},
           {"reopened by the closer", done_again_after_a_reopen},
           {"force where there is no check", force_without_a_check},
           {"pass at the second try", pass_at_the_second_try},
           {"accept checked work", accept_checked_work}}};
}

}  // namespace grite::harness::planted
