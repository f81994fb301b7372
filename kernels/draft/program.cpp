#include "kernels/draft/program.h"

#include <algorithm>

#include "kernels/format/definitions.h"
#include "kernels/format/source_text.h"

namespace grite::kernels::drafting {
namespace {

constexpr int kDeepestNamespace = 32;

/// A constexpr function counts among the macros too.
bool is_defined_as_function(Phrase code, const std::string& name) {
  const auto first = static_cast<std::size_t>(std::ranges::find(code, name) - code.begin());
  return token_at(code, first + 1) == "(" && is_identifier(token_at(code, first - 1)) &&
         token_at(code, closing_bracket(code, first + 1) + 2) == "return";
}

/// One use at a time, so that a macro that is too long costs only itself.
Tokens with_macros_expanded(Phrase code, Macros macros, const Bindings& constants) {
  std::erase_if(macros.by_name, [&](const auto& macro) {
    // An assertion is read for its condition.
    const bool is_check = macro.second.parameters && has_word(macro.first, {"assert"});
    return constants.contains(macro.first) || is_check || is_defined_as_function(code, macro.first);
  });
  Tokens result;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const auto macro = macros.by_name.find(code[i]);
    if (macro == macros.by_name.end() || (macro->second.parameters && token_at(code, i + 1) != "(")) {
      result.push_back(code[i]);
      continue;
    }
    const std::size_t last =
        macro->second.parameters ? std::min(closing_bracket(code, i + 1), code.size() - 1) : i;
    try {
      std::ranges::move(macros.expand(tokens_of(code.subspan(i, last + 1 - i))), std::back_inserter(result));
      i = last;
    } catch (const Error&) {
      result.push_back(code[i]);
    }
  }
  return result;
}

std::vector<Formal> formals_in(Phrase list) {
  std::vector<Formal> formals;
  for (const Tokens& item : items_of(list, true)) {
    const std::size_t equals = find_outside(item, "=");
    const std::size_t end = std::min(equals, find_outside(item, "["));
    if (end == 0 || item == Tokens{"void"}) continue;
    Formal formal{.type = tokens_of(Phrase(item).first(end))};
    if (end > 1 && is_identifier(formal.type.back())) {
      formal.name = formal.type.back();
      formal.type.pop_back();
    }
    if (end < equals) formal.type.emplace_back("*");
    if (equals < item.size()) formal.preset = tokens_of(Phrase(item).subspan(equals + 1));
    formals.push_back(std::move(formal));
  }
  return formals;
}

/// Takes `template <...>` off the front.
std::vector<Formal> take_generics(Phrase& head) {
  const std::size_t word = find_outside(head, "template");
  if (token_at(head, word + 1) != "<") return {};
  std::vector<Formal> generics = formals_in(inside_angles(head, word + 1));
  head = head.subspan(std::min(closing_angle(head, word + 1) + 1, head.size()));
  return generics;
}

/// Where a function's parameters open, or the size.
std::size_t parameters_in(Phrase head) {
  for (std::size_t i = find_outside(head, "("); i < head.size();
       i = find_outside(head, "(", closing_bracket(head, i) + 1)) {
    const std::string_view name = token_at(head, i - 1);
    const bool is_attribute = name.starts_with("__") || is_one_of(name, {"alignas", "decltype"});
    if (is_identifier(name) && !is_attribute) return i;
  }
  return head.size();
}

class ProgramReader {
 public:
  explicit ProgramReader(Program& program) : program_(program) {}

  void read(Phrase code, const std::string& scope, Record* record, int depth) {
    std::size_t start = 0;
    for (std::size_t i = 0; i < code.size() && depth < kDeepestNamespace; ++i) {
      if (code[i] == "(") i = closing_bracket(code, i);
      if (!is_one_of(token_at(code, i), {";", "{"})) continue;
      const Phrase head = code.subspan(start, i - start);
      if (code[i] == ";") {
        read_statement(head, record);
      } else {
        read_definition(head, inside(code, i), scope, depth);
        i = closing_bracket(code, i);
      }
      start = i + 1;
    }
  }

 private:
  void read_statement(Phrase words, Record* record) {
    const std::size_t equals = find_outside(words, "=");
    const bool has_value = equals > 0 && equals < words.size();
    if (record != nullptr) {
      if (has_value && has_token(words, "static"))
        record->constants[words[equals - 1]] = tokens_of(words.subspan(equals + 1));
    } else if (token_at(words, 0) == "typedef" && words.size() > 2) {
      program_.aliases[words.back()] = tokens_of(words.subspan(1, words.size() - 2));
    } else if (token_at(words, 0) == "using" && has_value) {
      program_.aliases[words[equals - 1]] = tokens_of(words.subspan(equals + 1));
    }
  }

  void read_definition(Phrase head, Phrase body, const std::string& scope, int depth) {
    if (const std::size_t word = find_outside(head, "namespace"); word < head.size()) {
      const std::string name = written(head.subspan(word + 1));
      return read(body, name.empty() ? scope : scope + name + "::", nullptr, depth + 1);
    }
    if (!head.empty() && head.back().starts_with('"')) return read(body, scope, nullptr, depth + 1);
    const bool is_kernel = has_token(head, "__global__");
    std::vector<Formal> generics = take_generics(head);
    if (const std::size_t open = parameters_in(head); open < head.size()) {
      program_.routines.push_back({head[open - 1], scope, is_kernel, std::move(generics),
                                   formals_in(inside(head, open)), tokens_of(body)});
    } else if (has_token(head, "struct") || has_token(head, "class")) {
      Record& record = program_.records[std::string(token_at(head, find_outside(head, ":") - 1))];
      record.generics = std::move(generics);
      read(body, scope, &record, depth + 1);
    }
  }

  Program& program_;
};

}  // namespace

const Routine* Program::find(std::string_view name, bool is_kernel, std::size_t arguments) const {
  const auto found = std::ranges::find_if(routines, [&](const Routine& routine) {
    const auto& formals = routine.formals;
    return routine.name == name && routine.is_kernel == is_kernel &&
           (formals.size() == arguments ||
            (formals.size() > arguments && !formals[arguments].preset.empty()));
  });
  return found == routines.end() ? nullptr : &*found;
}

Program read_program(const std::string& name, const std::filesystem::path& cwd,
                     const SourceOptions& options) {
  KernelFile file{.name = name,
                  .path = cwd / name,
                  .source = decode_source(read_source(cwd / name, name), name),
                  .include_dirs = options.include_dirs,
                  .defines = options.defines};
  Tokens code;
  Macros macros = read_definitions(split_source(file.source).code, file, &code);
  Program program{.constants = file.constants};
  ProgramReader(program).read(with_macros_expanded(code, std::move(macros), file.constants), "", nullptr, 0);
  return program;
}

}  // namespace grite::kernels::drafting
