#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/json_fwd.h"

namespace grite {

class Context;
class Page;
struct Reply;

/// What an argument's value must be.
enum class Type : std::uint8_t {
  flag,      ///< It has none.
  text,      ///< Any UTF-8, or empty.
  word,      ///< UTF-8 that is not empty.
  task,      ///< An id, a prefix of one, or an alias.
  file,      ///< From the caller's directory.
  count,     ///< 0 or more.
  priority,  ///< 0 to 4, or P0 to P4.
  duration,  ///< As `parse_duration` reads it.
  lease,     ///< A duration longer than 0.
  patience,  ///< A duration, which may be left out. The value is then empty.
  moment,    ///< A duration ago, or an RFC 3339 time.
  choice,    ///< One of the words of `Parameter::value`.
};

enum class Occurs : std::uint8_t {
  optional,
  once,
  any,
  at_least_once,
  /// Positional: its first word and all that follow, exactly as they are.
  to_the_end,
};

struct Parameter {
  /// `--title` or `-C`; without a dash, such as `id`, it is positional.
  std::string_view name;
  Type type = Type::flag;
  /// What stands for the value in help: `TEXT`, or `open|closed|all` for a choice.
  std::string_view value;
  std::string_view help;
  Occurs occurs = Occurs::optional;

  bool positional() const { return !name.starts_with('-'); }
  bool required() const { return occurs != Occurs::optional && occurs != Occurs::any; }
  bool repeats() const { return occurs != Occurs::optional && occurs != Occurs::once; }
  /// What messages call it: `--title`, or `ID`.
  std::string_view label() const { return positional() ? value : name; }
};

struct Example {
  std::string_view purpose;
  std::string_view line;
};

/// Does the work. It neither prints nor exits; a failure throws Error.
using Handler = Reply (*)(Context&);
/// Shows JSON that a handler made to a person.
using Renderer = void (*)(const Json&, Page&);

/// A row of the table from which parsing, help and the reference page are made.
struct Command {
  /// Its words: `task label add`.
  std::string_view name;
  /// Other words for it, or empty.
  std::string_view alias;
  std::string_view summary;
  std::string_view description;
  std::vector<Parameter> parameters;
  std::vector<Example> examples;
  /// The members of its `data`, for the reference.
  std::string_view returns;
  Handler handler = nullptr;
  /// Shows `data`, after any rows.
  Renderer render = nullptr;
  /// Shows one row of a Series.
  Renderer render_row = nullptr;
  /// Shows the details of an Error that the handler threw, if they are more than its message says.
  Renderer render_details = nullptr;
  /// Only grite itself runs it, so no list shows it.
  bool hidden = false;
};

/// Commands that help lists together.
struct Area {
  std::string_view title;
  std::vector<Command> commands;
};

}  // namespace grite
