#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "grite/base/json_fwd.h"

namespace grite {

/// A JSON file that is edited in place: every byte outside an edit stays, and an edit is laid out like its
/// neighbours. Methods throw Error (bad input), with the line, for a value of the wrong type on the way.
class JsonText {
 public:
  /// The names of the members that lead from the top to a value.
  using Keys = std::vector<std::string>;
  using Test = std::function<bool(const Json&)>;

  /// Blank text is an empty object. Throws Error (bad input) unless it is JSON. `file` is for messages.
  JsonText(std::filesystem::path file, std::string text);

  /// Each makes what is missing on the way. A member that exists is kept; so is an array with an element that
  /// is `equivalent`.
  void add_member(const Keys& keys, const Json& value);
  void add_element(const Keys& keys, const Json& value, const Test& equivalent);

  /// Each also removes what that leaves empty. Of an empty top, no text remains.
  void remove_member(const Keys& keys, const Json& value);
  void remove_elements(const Keys& keys, const Test& unwanted);

  const std::string& text() const { return text_; }

 private:
  /// A member or an element, by its offsets.
  struct Item {
    std::string key;
    std::size_t start = 0;
    std::size_t value = 0;
    std::size_t end = 0;
  };

  std::size_t skip_space(std::size_t at) const;
  std::size_t skip_value(std::size_t at) const;
  Json value_of(const Item& item) const;
  std::vector<Item> items(const Item& container) const;
  /// The top, and the members that `keys` name, as far as they exist.
  std::vector<Item> trail(const Keys& keys) const;
  void require(const Item& item, char bracket) const;
  std::string space_before(std::size_t at) const;
  std::string indent_at(std::size_t at) const;
  void append(const Item& container, const std::optional<std::string>& key, const Json& value);
  /// Erases the last of `path`, each of which is an item of the one before.
  void erase(std::vector<Item> path);

  std::filesystem::path file_;
  std::string text_;
};

}  // namespace grite
