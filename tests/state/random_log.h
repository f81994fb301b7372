#pragma once

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "grite/event/event.h"
#include "grite/event/hash.h"

namespace grite::test {

/// Events of every kind, concurrent and in line, that no rule has judged: the fold must cope with any.
class RandomLog {
 public:
  RandomLog(std::uint64_t seed, int tasks) : random_(seed) {
    for (int i = 0; i < tasks; ++i) tasks_.push_back(hash_of<TaskId>(std::to_string(i)));
    for (const char* name : {"a", "b", "c"}) signers_.emplace_back(hash_of<KeySeed>(name), name);
  }

  /// Parents come before their children.
  std::vector<Event> make(int count) {
    std::vector<Event> events;
    for (int i = 0; i < count; ++i) {
      const Subject subject = one_of(tasks_).hex();
      std::vector<Event>& earlier = by_subject_[subject];
      Draft draft = {subject,
                     earlier.empty() ? create() : payload(earlier),
                     {},
                     parents(earlier),
                     from_unix_ms(below(50))};
      draft.via = below(2) == 0 ? Via::gate : Via::lane;
      const Signer* signer = &one_of(signers_);
      if (!earlier.empty() && below(8) == 0) {
        const Event& repeated = one_of(earlier);
        draft = {subject, repeated.payload, repeated.id, heads(earlier), draft.ts, Via::gate};
        signer = &*std::ranges::find(signers_, repeated.actor, &Signer::actor);
      }
      earlier.push_back(sign(draft, *signer));
      events.push_back(earlier.back());
    }
    return events;
  }

  /// The same set, in another order and with some twice.
  std::vector<Event> jumble(std::vector<Event> events) {
    for (std::size_t i = events.size() / 3; i > 0; --i) events.push_back(one_of(events));
    std::ranges::shuffle(events, random_);
    return events;
  }

  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }

 private:
  template <class T>
  const T& one_of(const std::vector<T>& values) {
    return values[below(values.size())];
  }

  static std::vector<EventId> heads(const std::vector<Event>& events) {
    std::vector<EventId> ids;
    for (const Event& event : events) {
      for (const EventId& parent : event.after) std::erase(ids, parent);
      ids.push_back(event.id);
    }
    return ids;
  }

  std::vector<EventId> parents(const std::vector<Event>& earlier) {
    return earlier.empty() || below(3) > 0 ? heads(earlier) : std::vector{one_of(earlier).id};
  }

  Payload create() {
    return Create{
        .fields = {.title = "t", .parent = below(2) == 0 ? std::optional(one_of(tasks_)) : std::nullopt}};
  }

  Payload payload(const std::vector<Event>& earlier) {
    const EventId recent = earlier[earlier.size() - 1 - below(std::min<std::size_t>(earlier.size(), 3))].id;
    const auto maybe = below(2) == 0 ? std::optional(recent) : std::nullopt;
    const std::string word(1, static_cast<char>('a' + below(3)));
    const Timestamp end = from_unix_ms(100 + below(100));
    return one_of<Payload>(
        {Update{{.title = word, .priority = below(5)}}, Update{{.deferred = below(3) == 0}},
         Update{{.parent = below(2) == 0 ? std::optional(one_of(tasks_)) : std::nullopt}},
         Comment{word, below(2) == 0 ? word : ""}, Label{.add = {word}}, Label{.remove = {word}},
         Depend{.add = {one_of(tasks_)}}, Depend{.remove = tasks_}, Claim{end, maybe}, Claim{end, maybe},
         Renew{recent, end}, Release{recent, below(2) == 0 ? ReleaseCause::holder : ReleaseCause::forced},
         Submit{maybe}, Close{maybe}, Reopen{{recent}}, Collision{.withdraws = maybe}});
  }

  std::mt19937_64 random_;
  std::vector<TaskId> tasks_;
  std::vector<Signer> signers_;
  std::map<Subject, std::vector<Event>> by_subject_;
};

}  // namespace grite::test
