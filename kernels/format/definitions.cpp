#include "kernels/format/definitions.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/text.h"
#include "kernels/format/source_text.h"

namespace grite::kernels {
namespace {

constexpr std::size_t kMostConstants = 2000;

class Preprocessor {
 public:
  explicit Preprocessor(KernelFile& kernel) : kernel_(kernel) {
    macros.define("__CUDACC__ 1");
    for (const std::string& define : kernel.defines) macros.define(macro_definition(define));
  }

  void read(std::string_view text, const std::filesystem::path& file) {
    for (std::string_view line : split(text, '\n')) {
      line = trim(line);
      if (line.starts_with('#')) {
        obey(trim(line.substr(1)), file);
      } else if (is_active()) {
        for (std::string& token : tokenize(line)) code.push_back(std::move(token));
      }
    }
  }

  Macros macros;
  /// What no `#if` leaves out.
  Tokens code;

 private:
  enum class Branch : std::uint8_t { taken, awaited, over };

  bool is_active() const { return branches_.empty() || branches_.back() == Branch::taken; }

  void obey(std::string_view directive, const std::filesystem::path& file) {
    Tokens rest = tokenize(directive);
    if (rest.empty()) return;
    const std::string verb = rest.front();
    rest.erase(rest.begin());
    if (verb == "ifdef" || verb == "ifndef") rest.insert(rest.begin(), "defined");
    if (verb == "ifndef") rest.insert(rest.begin(), "!");
    const auto choose = [&] {
      return verb == "else" || macros.holds(rest) ? Branch::taken : Branch::awaited;
    };
    if (verb.starts_with("if")) {
      branches_.push_back(is_active() ? choose() : Branch::over);
    } else if ((verb == "elif" || verb == "else") && !branches_.empty()) {
      branches_.back() = branches_.back() == Branch::awaited ? choose() : Branch::over;
    } else if (verb == "endif" && !branches_.empty()) {
      branches_.pop_back();
    } else if (verb == "include") {
      include(fmt::to_string(fmt::join(macros.expand(rest), "")), file);
    } else if (verb == "define" && is_active()) {
      macros.define(directive.substr(verb.size()));
    } else if (verb == "undef" && is_active() && !rest.empty()) {
      macros.by_name.erase(rest[0]);
    }
  }

  /// Also in a branch that is not taken, since a compiler with other predefined macros may take it.
  void include(const std::string& quoted, const std::filesystem::path& from) {
    if (quoted.size() < 3) return;
    std::vector<std::filesystem::path> folders = kernel_.include_dirs;
    if (quoted.starts_with('"') || quoted[1] == '/') folders.insert(folders.begin(), from.parent_path());
    for (const std::filesystem::path& folder : folders) {
      const auto path = (folder / quoted.substr(1, quoted.size() - 2)).lexically_normal();
      if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) continue;
      if (!visited_.emplace(path, is_active()).second) return;
      const std::string& text = kernel_.headers[path] = decode_source(read_source(path, path), path);
      if (kernel_.headers.size() > kMostHeaders) {
        throw error_at(kernel_.name, 0, fmt::format("it includes over {} local headers", kMostHeaders),
                       "include only what the kernel needs");
      }
      read(split_source(text).code, path);
      return;
    }
  }

  KernelFile& kernel_;
  std::vector<Branch> branches_;
  std::set<std::pair<std::filesystem::path, bool>> visited_;
};

/// Finds the constants that stand outside functions.
class ConstantReader {
 public:
  ConstantReader(Macros& macros, KernelFile& kernel) : macros_(macros), kernel_(kernel) {}

  void read(std::span<const std::string> code) {
    std::size_t start = 0;
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i] != ";" && code[i] != "{" && code[i] != "}") continue;
      const auto head = code.subspan(start, i - start);
      if (code[i] == ";" && is_constant(head) && !is_function(head)) read_declarators(head);
      if (code[i] == "{" && (is_function(head) || has(head, "enum"))) {
        const std::size_t close = closing_bracket(code, i);
        const auto body = code.subspan(i + 1, close - i - 1);
        is_function(head) ? read_function(head, body) : read_enumerators(body);
        i = close;
      }
      start = i + 1;
    }
  }

  void define(const std::string& name, const Tokens& value) {
    if (seen_.size() > kMostConstants) return;
    // Two scopes may give one name two values, and then neither is safe to use.
    if (const auto [first, is_new] = seen_.emplace(name, value); !is_new) {
      if (first->second == value) return;
      kernel_.constants.erase(name);
      known_.erase(name);
      std::erase_if(kernel_.typed_constants, [&](const auto& constant) { return constant.first == name; });
      return;
    }
    try {
      const Expression expression(spell(macros_.expand(value)));
      const std::int64_t number = known_[name] = expression.evaluate(known_);
      const auto is_plain = [&](const std::string& used) { return kernel_.constants.contains(used); };
      if (std::ranges::all_of(expression.names(), is_plain)) {
        kernel_.constants[name] = number;
      } else {
        kernel_.typed_constants.emplace_back(name, expression);
      }
    } catch (const Error&) {
      known_.erase(name);  // No integer, so of no use to a header line.
    }
  }

 private:
  static bool has(std::span<const std::string> tokens, std::string_view token) {
    return std::ranges::find(tokens, token) != tokens.end();
  }
  static bool is_constant(std::span<const std::string> head) {
    return has(head, "constexpr") || has(head, "const");
  }
  static bool is_function(std::span<const std::string> head) {
    return has(head, "__global__") || std::ranges::find(head, "(") < std::ranges::find(head, "=") ||
           (has(head, "template") && has(head, "("));
  }

  void read_declarators(std::span<const std::string> statement) {
    for (const Tokens& part : split_at_commas(statement)) {
      const auto equals = std::ranges::find(part, "=");
      if (equals != part.begin() && equals != part.end()) define(equals[-1], {equals + 1, part.end()});
    }
  }

  void read_enumerators(std::span<const std::string> body) {
    Tokens next{"0"};
    for (const Tokens& part : split_at_commas(body)) {
      if (part.empty()) continue;
      define(part[0], part.size() > 2 ? Tokens(part.begin() + 2, part.end()) : next);
      next = {part[0], "+", "1"};
    }
  }

  void read_function(std::span<const std::string> head, std::span<const std::string> body) {
    const auto open = std::ranges::find(head, "(");
    if (!is_constant(head) || open == head.begin() || open == head.end() || head.back() != ")") return;
    if (body.size() < 3 || body.front() != "return" || std::ranges::count(body, ";") != 1) return;
    Tokens parameters;
    for (const Tokens& part : split_at_commas({open + 1, head.end() - 1})) {
      if (!part.empty()) parameters.push_back(part.back());
    }
    std::string text;
    for (const std::string& token : body.subspan(1, body.size() - 2)) {
      text += has(parameters, token) ? " (" + token + ")" : " " + token;
    }
    macros_.by_name.emplace(open[-1], Macros::Macro{parameters, tokenize("(" + text + ")")});
  }

  Macros& macros_;
  KernelFile& kernel_;
  Bindings known_{{"sizeof(scalar_t)", 4}};
  std::map<std::string, Tokens> seen_;
};

}  // namespace

void read_constants(std::span<const std::string> code, Macros& macros, KernelFile& kernel) {
  ConstantReader reader(macros, kernel);
  reader.read(code);
  for (const auto& [name, macro] : macros.by_name) {
    if (!macro.parameters && !name.starts_with("__")) reader.define(name, macro.body);
  }
}

Macros read_definitions(std::string_view code, KernelFile& kernel, Tokens* active) {
  Preprocessor preprocessor(kernel);
  preprocessor.read(code, kernel.path);
  read_constants(preprocessor.code, preprocessor.macros, kernel);
  if (active != nullptr) *active = std::move(preprocessor.code);
  return std::move(preprocessor.macros);
}

}  // namespace grite::kernels
