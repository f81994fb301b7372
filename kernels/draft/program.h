#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "kernels/draft/phrase.h"
#include "kernels/format/kernel_file.h"

namespace grite::kernels::drafting {

/// Of a function or a template.
struct Formal {
  Tokens type;
  std::string name;
  Tokens preset;

  bool is_pointer() const { return has_token(type, "*"); }
  bool is_type() const { return has_token(type, "typename") || has_token(type, "class"); }
};

/// A definition, with its macros expanded.
struct Routine {
  std::string name;
  /// Its namespaces, as `a::b::`.
  std::string scope;
  bool is_kernel = false;
  std::vector<Formal> generics;
  std::vector<Formal> formals;
  Tokens body;
};

/// A class, for its constants.
struct Record {
  std::vector<Formal> generics;
  std::map<std::string, Tokens> constants;
};

/// What a CUDA file and its local headers define, less what an `#if` leaves out.
struct Program {
  std::vector<Routine> routines;
  std::map<std::string, Record> records;
  /// Of `typedef` and `using`.
  std::map<std::string, Tokens> aliases;
  /// The integers that a header line can name. Their macros are not expanded.
  Bindings constants;

  /// The first of that name and kind that takes so many arguments, or null.
  const Routine* find(std::string_view name, bool is_kernel, std::size_t arguments) const;
};

/// Passes over what it cannot understand. Throws Error (bad input) for a file that is no text, or too large.
Program read_program(const std::string& name, const std::filesystem::path& cwd, const SourceOptions& options);

}  // namespace grite::kernels::drafting
