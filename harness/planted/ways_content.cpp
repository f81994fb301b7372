#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "harness/planted/ways.h"

// What actors write into tasks.

namespace grite::harness::planted {
namespace {

constexpr std::array kFields = {"--title", "--body", "--priority"};

std::string any_field(Story& s) {
  return kFields.at(s.between(0, kFields.size() - 1));
}

/// Differs for each `index` up to 3, and from what a new task has.
std::string field_value(Story& s, const std::string& field, std::size_t index) {
  constexpr std::array kPriorities = {"0", "1", "3", "4"};
  if (field == "--priority") return kPriorities.at(index);
  return field == "--title" ? s.title().text() : fmt::format("Plan {}", index);
}

template <std::size_t Count>
void set_one_field_apart(Story& s) {
  const Thing task = s.task();
  const Roles all = s.actors(Count);
  const std::string field = any_field(s);
  for (std::size_t i = 0; i < Count; ++i) s.update(all[i], task, field, field_value(s, field, i));
  s.expect(kConflict, {task}, all);
}

void edit_far_apart_in_time(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  const std::string field = any_field(s);
  s.update(two[0], task, field, field_value(s, field, 0));
  s.comment(two[0], task);
  s.comment(two[1], task);
  s.update(two[1].at(std::chrono::minutes(25)), task, field, field_value(s, field, 1));
  s.expect(kConflict, {task}, two);
}

void edit_offline_against_the_holder(Story& s) {
  const Thing task = s.task();
  const Roles three = s.actors(3);
  const std::string field = any_field(s);
  s.claim(three[0], task);
  s.update(three[2], task, field, field_value(s, field, 2));
  s.sync();
  s.cut_off();
  s.update(three[0], task, field, field_value(s, field, 0));
  s.update(three[1], task, field, field_value(s, field, 1));
  s.expect(kConflict, {task}, {three[0], three[1]});
}

void set_the_same_value(Story& s) {
  const Thing task = s.task();
  const std::string field = any_field(s);
  const std::string value = field_value(s, field, 0);
  for (const Role& role : s.actors(s.between(2, 3))) s.update(role, task, field, value);
}

void set_different_fields(Story& s) {
  const Thing task = s.task();
  for (const char* field : kFields) s.update(s.actor(), task, field, field_value(s, field, 0));
}

void edit_in_turn_with_a_slow_clock(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  const std::string field = any_field(s);
  s.update(two[0], task, field, field_value(s, field, 0));
  s.sync();
  s.update(two[1].at(-2 * kActLength), task, field, field_value(s, field, 1));
}

void edit_in_turn_in_one_clone(Story& s) {
  const Thing task = s.task();
  const Roles two = s.actors(2);
  const std::string field = any_field(s);
  for (std::size_t i = 0; i < 3; ++i) s.update(two[i % 2], task, field, field_value(s, field, i));
}

std::string as_it_is(const Title& title) {
  return title.text();
}

std::string shouted(const Title& title) {
  std::string text = title.text();
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text + "!";
}

std::string reordered(const Title& title) {
  const auto& w = title.words;
  return fmt::format("{}: {} {} {} {} {}", w[5], w[0], w[3], w[4], w[1], w[2]);
}

std::string with_one_more_word(const Title& title) {
  return title.text() + " today";
}

std::string about_another_thing(const Title& title) {
  Title other = title;
  other.words[1] = "obsolete";
  other.words[2] = "manifest";
  return other.text();
}

template <std::string (*Reword)(const Title&), bool Duplicate>
void file_it_again(Story& s) {
  const Title title = s.title();
  const Roles two = s.actors(2);
  const Thing first = s.create(two[0], title.text());
  if (s.coin()) s.sync();
  const Thing second = s.create(two[1], Reword(title));
  if (Duplicate) s.expect(kDuplicate, {first, second}, two);
}

void three_file_it(Story& s) {
  const Title title = s.title();
  const Roles all = s.actors(3);
  const Things tasks = {s.create(all[0], title.text()), s.create(all[1], shouted(title)),
                        s.create(all[2], reordered(title))};
  for (std::size_t i = 0; i < 2; ++i) s.complete(all[i], tasks[i]);
  s.expect(kDuplicate, tasks, all);
}

void one_actor_files_it_twice(Story& s) {
  const std::string title = s.title().text();
  const Role role = s.actor();
  s.create(role, title);
  s.create(role, title);
}

template <bool Numbers>
void a_series_of_tasks(Story& s) {
  const std::string title = s.title().text();
  s.create(s.actor(), title + (Numbers ? ", part 1" : ", in read_config"));
  s.create(s.actor(), title + (Numbers ? ", part 2" : ", in write_config"));
}

}  // namespace

Ways conflict_ways() {
  return {{{"two clones set one field", set_one_field_apart<2>, Venue::apart},
           {"three clones set one field", set_one_field_apart<3>, Venue::apart},
           {"25 minutes apart, among comments", edit_far_apart_in_time, Venue::apart},
           {"against the holder, after an edit in turn", edit_offline_against_the_holder, Venue::gated}},
          {{"the same value", set_the_same_value, Venue::apart},
           {"different fields", set_different_fields, Venue::apart},
           {"in turn, with a slow clock", edit_in_turn_with_a_slow_clock, Venue::apart},
           {"in turn, in one clone", edit_in_turn_in_one_clone, Venue::offline}}};
}

Ways duplicate_ways() {
  return {{{"the same title", file_it_again<as_it_is, true>},
           {"other case and punctuation", file_it_again<shouted, true>, Venue::apart},
           {"other word order", file_it_again<reordered, true>},
           {"one more word", file_it_again<with_one_more_word, true>, Venue::apart},
           {"three file it", three_file_it}},
          {{"one actor files it twice", one_actor_files_it_twice},
           {"two words of six differ", file_it_again<about_another_thing, false>},
           {"a number differs", a_series_of_tasks<true>},
           {"an identifier differs", a_series_of_tasks<false>}}};
}

}  // namespace grite::harness::planted
