#include "tests/integration/shell_blocks.h"

#include <set>
#include <sstream>
#include <string_view>
#include <utility>

namespace grite::test {
namespace {

/// Finds the simple commands of one line of shell, also those within `$(...)`.
class ShellLine {
 public:
  ShellLine(std::string_view text, std::string place, DocBlock& found)
      : rest_(text), place_(std::move(place)), found_(found) {}

  /// Reads to the end, or past the `)` that closes this list.
  void read_list() {
    DocExample command;
    bool is_target = false;
    while (!rest_.empty() && rest_.front() != '#' && !take(")")) {
      if (take(" ") || take("\t") || take("2>&1") || take(">&2")) continue;
      if (take("$(") || take("<(") || take("(")) {
        read_list();
        if (!std::exchange(is_target, false)) command.words.emplace_back("$()");
      } else if (take("&&") || take("||") || take(";") || take("&")) {
        keep(std::exchange(command, {}));
      } else if (take("|")) {
        keep(std::exchange(command, {.has_input = true}));
      } else if (take("<<<") || take("<<") || take("<")) {
        is_target = command.has_input = true;
      } else if (take("2>") || take(">")) {
        is_target = true;
      } else if (std::string word = read_word(); !std::exchange(is_target, false)) {
        command.words.push_back(std::move(word));
      }
    }
    keep(std::move(command));
  }

 private:
  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  std::string read_word() {
    std::string word;
    char quote = 0;
    while (!rest_.empty() && (quote != 0 || rest_.find_first_of(" \t;&|()<>") != 0)) {
      if (quote != '\'' && take("$(")) {
        read_list();
        word += "$()";
        continue;
      }
      const bool escaped = quote != '\'' && rest_.size() > 1 && take("\\");
      const char c = rest_.front();
      rest_.remove_prefix(1);
      if (!escaped && (quote == 0 ? c == '"' || c == '\'' : c == quote)) {
        quote = quote == 0 ? c : '\0';
      } else {
        word += c;
      }
    }
    return word;
  }

  void keep(DocExample command) {
    static const std::set<std::string> leads = {"if", "then", "elif", "else", "while", "until", "do",
                                                "!",  "{",    "exec", "time", "env",   "git"};
    auto word = command.words.begin();
    for (; word != command.words.end(); ++word) {
      if (const auto equals = word->find('='); equals != std::string::npos) {
        command.env[word->substr(0, equals)] = word->substr(equals + 1);
      } else if (*word == "-C" && word + 1 != command.words.end()) {
        ++word;
      } else if (!leads.contains(*word)) {
        break;
      }
    }
    if (word == command.words.end() || (*word != "grite" && !word->ends_with("bin/grite"))) return;
    command.words.erase(command.words.begin(), word + 1);
    command.place = place_;
    found_.push_back(std::move(command));
  }

  std::string_view rest_;
  std::string place_;
  DocBlock& found_;
};

}  // namespace

std::vector<DocBlock> examples_in(const std::string& name, const std::string& page) {
  static const std::set<std::string> shells = {"```sh", "```bash", "```shell", "```console"};
  std::vector<DocBlock> blocks;
  std::string fence;
  std::istringstream lines(page);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const int first = ++number;
    line.erase(0, line.find_first_not_of(' '));
    if (line.starts_with("```")) {
      fence = fence.empty() ? line : "";
      if (shells.contains(fence)) blocks.emplace_back();
      continue;
    }
    if (!shells.contains(fence) || (fence == "```console" && !line.starts_with("$ "))) continue;
    if (line.starts_with("$ ")) line.erase(0, 2);
    for (std::string more; line.ends_with('\\') && std::getline(lines, more); ++number)
      line.replace(line.size() - 1, 1, more);
    ShellLine(line, name + ":" + std::to_string(first) + ": " + line, blocks.back()).read_list();
  }
  std::erase_if(blocks, [](const DocBlock& block) { return block.empty(); });
  return blocks;
}

}  // namespace grite::test
