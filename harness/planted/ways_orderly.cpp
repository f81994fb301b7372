#include "harness/planted/ways.h"

// Work in which nothing goes wrong.

namespace grite::harness::planted {
namespace {

void plain_work(Story& s) {
  const Role role = s.actor();
  for (const Thing& task : s.tasks(s.between(1, 2))) s.complete(role, task);
}

void hand_over_with_a_note(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  s.claim(two[0], task);
  s.act(two[0], "release", task, {"--note", "The fault is in the mask"});
  s.complete(two[1], task);
}

template <bool SentBack>
void review(Story& s) {
  const Thing task = s.task();
  const Role author = s.actor();
  const Role reviewer = s.actor();
  s.claim(author, task);
  s.act(author, "submit", task);
  if (SentBack) {
    s.reopen(reviewer, task);
    s.claim(author, task);
    s.act(author, "submit", task);
  }
  s.comment(reviewer, task);
  s.close(reviewer, task);
}

void edits_in_turn(Story& s) {
  const Thing task = s.task();
  for (const Role& role : s.actors(s.between(2, 3))) {
    s.update(role, task, "--body", "As " + role.name + " sees it");
    s.sync();
  }
}

void blocker_first(Story& s) {
  const Thing blocker = s.task();
  const Thing task = s.task({"--blocked-by", blocker.word});
  const Roles two = s.actors(2);
  s.refuse(two[1], task);
  s.complete(two[0], blocker);
  s.complete(two[1], task);
}

void side_by_side(Story& s) {
  const Thing folder = s.path();
  const Roles all = s.actors(3);
  for (const Role& role : all) s.claim(role, folder.file(role.name));
  for (const Role& role : all) s.release(role, folder.file(role.name));
}

void claim_offline_and_finish_later(Story& s) {
  const Thing task = s.task();
  const Role role = s.actor();
  s.cut_off();
  s.claim(role, task);
  s.sync();
  s.close(role, task);
}

}  // namespace

std::vector<Way> orderly_ways() {
  return {{"plain work", plain_work},
          {"a hand-over with a note", hand_over_with_a_note},
          {"a review", review<false>},
          {"a review that sends it back", review<true>},
          {"edits in turn", edits_in_turn},
          {"the blocker first", blocker_first},
          {"files side by side", side_by_side},
          {"claim offline, close online", claim_offline_and_finish_later, Venue::gated}};
}

}  // namespace grite::harness::planted
