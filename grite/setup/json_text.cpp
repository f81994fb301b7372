#include "grite/setup/json_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/text.h"
#include "grite/setup/passage.h"

namespace grite {
namespace {

constexpr const char* kJsonSpace = " \t\r\n";

/// The parser's message, less its code and position.
std::string_view cause_of(const Json::exception& error) {
  const std::string_view message = error.what();
  const std::size_t dash = message.find(" - ");
  return dash == std::string_view::npos ? message : message.substr(dash + 3);
}

/// Unlike `==`, it takes an object's members in any order.
bool same_value(const Json& a, const Json& b) {
  if (a.is_array() && b.is_array()) return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_value);
  if (!a.is_object() || !b.is_object()) return a == b;
  for (const auto& [name, member] : a.items()) {
    if (!b.contains(name) || !same_value(member, b.at(name))) return false;
  }
  return a.size() == b.size();
}

}  // namespace

JsonText::JsonText(std::filesystem::path file, std::string text)
    : file_(std::move(file)), text_(std::move(text)) {
  require_plain_text(file_, text_);
  if (trail({}).empty()) return;
  try {
    const Json checked = Json::parse(text_);
  } catch (const Json::parse_error& error) {
    throw fault_in(file_, text_, error.byte - 1, "invalid JSON: " + to_utf8(cause_of(error)));
  } catch (const Json::out_of_range& error) {
    throw fault_in(file_, text_, 0, fmt::format("invalid JSON: {}", cause_of(error)));
  }
}

void JsonText::add_member(const Keys& keys, const Json& value) {
  if (trail({}).empty()) text_ += with_line_ends_of(text_, "{}\n");
  const std::vector<Item> found = trail(keys);
  if (found.size() > keys.size()) return;
  Json nested = value;
  for (std::size_t i = keys.size(); i-- > found.size();) nested = Json::object({{keys[i], nested}});
  append(found.back(), keys[found.size() - 1], nested);
}

void JsonText::add_element(const Keys& keys, const Json& value, const Test& equivalent) {
  const std::vector<Item> found = trail(keys);
  if (found.size() <= keys.size()) return add_member(keys, Json::array({value}));
  require(found.back(), '[');
  if (std::ranges::none_of(items(found.back()), [&](const Item& item) { return equivalent(value_of(item)); }))
    append(found.back(), std::nullopt, value);
}

void JsonText::remove_member(const Keys& keys, const Json& value) {
  const std::vector<Item> found = trail(keys);
  if (found.size() <= keys.size()) return;
  if (same_value(value_of(found.back()), value)) erase(found);
}

void JsonText::remove_elements(const Keys& keys, const Test& unwanted) {
  for (std::vector<Item> found = trail(keys); found.size() > keys.size(); found = trail(keys)) {
    require(found.back(), '[');
    const std::vector<Item> elements = items(found.back());
    const auto next =
        std::ranges::find_if(elements, [&](const Item& item) { return unwanted(value_of(item)); });
    if (next == elements.end()) return;
    found.push_back(*next);
    erase(found);
  }
}

std::size_t JsonText::skip_space(std::size_t at) const {
  return std::min(text_.find_first_not_of(kJsonSpace, at), text_.size());
}

std::size_t JsonText::skip_value(std::size_t at) const {
  if (text_[at] != '"' && text_[at] != '{' && text_[at] != '[') return text_.find_first_of(",]} \t\r\n", at);
  int depth = 0;
  bool quoted = false;
  for (;; ++at) {
    const char c = text_[at];
    if (c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || c == ']') --depth;
    if (depth == 0) return at + 1;
  }
}

Json JsonText::value_of(const Item& item) const {
  return Json::parse(std::string_view(text_).substr(item.value, item.end - item.value));
}

std::vector<JsonText::Item> JsonText::items(const Item& container) const {
  std::vector<Item> found;
  for (std::size_t at = skip_space(container.value + 1); at < container.end - 1;) {
    Item item{.start = at, .value = at, .end = skip_value(at)};
    if (text_[container.value] == '{') {
      item.key = value_of(item).get<std::string>();
      item.value = skip_space(skip_space(item.end) + 1);
      item.end = skip_value(item.value);
    }
    at = skip_space(skip_space(item.end) + 1);
    found.push_back(std::move(item));
  }
  return found;
}

std::vector<JsonText::Item> JsonText::trail(const Keys& keys) const {
  const std::size_t top = skip_space(text_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  if (top == text_.size()) return {};
  std::vector<Item> found = {{.start = top, .value = top, .end = text_.find_last_not_of(kJsonSpace) + 1}};
  for (const std::string& key : keys) {
    require(found.back(), '{');
    const std::vector<Item> members = items(found.back());
    // Of two members with one name, JavaScript reads the last.
    const auto member = std::ranges::find(members.rbegin(), members.rend(), key, &Item::key);
    if (member == members.rend()) break;
    found.push_back(*member);
  }
  return found;
}

void JsonText::require(const Item& item, char bracket) const {
  if (text_[item.value] == bracket) return;
  throw fault_in(file_, text_, item.value,
                 fmt::format("{} must be a JSON {}", item.key.empty() ? "the file" : "`" + item.key + "`",
                             bracket == '{' ? "object" : "array"));
}

std::string JsonText::space_before(std::size_t at) const {
  const std::size_t start = text_.find_last_not_of(kJsonSpace, at - 1) + 1;
  return text_.substr(start, at - start);
}

std::string JsonText::indent_at(std::size_t at) const {
  const std::size_t line = text_.rfind('\n', at) + 1;
  return text_.substr(line, text_.find_first_not_of(" \t", line) - line);
}

void JsonText::append(const Item& container, const std::optional<std::string>& key, const Json& value) {
  const std::vector<Item> top = items(trail({}).front());
  const std::vector<Item> siblings = items(container);
  const std::string unit = top.empty() ? "  " : indent_at(top.front().start);
  const std::string space = siblings.empty() ? "" : space_before(siblings.back().start);
  const bool on_one_line = siblings.empty() ? unit.empty() : space.find('\n') == std::string::npos;

  std::string added = (key ? Json(*key).dump() + (on_one_line ? ":" : ": ") : "");
  if (on_one_line) {
    added = space + added + value.dump();
  } else {
    const std::string outer = indent_at(container.value);
    const std::string margin = "\n" + (siblings.empty() ? outer + unit : indent_at(siblings.back().start));
    added = margin + added;
    // A tab within a string is escaped, so each one here is a level of indentation.
    for (const char c : value.dump(1, '\t'))
      added += c == '\n' ? margin : c == '\t' ? unit : std::string(1, c);
    added = with_line_ends_of(text_, siblings.empty() ? added + "\n" + outer : added);
  }
  if (siblings.empty()) {
    text_.replace(container.value + 1, container.end - container.value - 2, added);
  } else {
    text_.insert(siblings.back().end, "," + added);
  }
}

void JsonText::erase(std::vector<Item> path) {
  for (; path.size() > 1; path.pop_back()) {
    const std::vector<Item> siblings = items(path[path.size() - 2]);
    if (siblings.size() == 1) continue;
    const auto item = std::ranges::find(siblings, path.back().start, &Item::start);
    const bool is_first = item == siblings.begin();
    const std::size_t from = is_first ? item->start : std::prev(item)->end;
    text_.erase(from, (is_first ? std::next(item)->start : item->end) - from);
    return;
  }
  text_.clear();
}

}  // namespace grite
