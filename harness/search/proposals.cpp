#include "harness/search/proposals.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "grite/base/text.h"
#include "harness/search/clues.h"
#include "harness/search/precedents.h"

namespace grite::harness::editing {
namespace {

std::vector<std::string_view> dims_in(std::string_view definition) {
  std::vector<std::string_view> dims;
  for (const std::string_view line : split(definition, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() > 2 && words[0] == "//" && words[1] == "dim:") dims.push_back(words[2]);
  }
  return dims;
}

/// Cuts what it leaves the same at either end, so that two edits with one result are equal.
void tighten(Edit& edit, std::string_view source) {
  std::string_view text = edit.text;
  for (; edit.begin < edit.end && text.starts_with(source[edit.begin]); ++edit.begin) text.remove_prefix(1);
  for (; edit.begin < edit.end && text.ends_with(source[edit.end - 1]); --edit.end) text.remove_suffix(1);
  edit.text = std::string(text);
}

}  // namespace

std::vector<Edit> propose(std::string_view source, const kernels::Failure& failure, const Purpose& purpose,
                          const Memory& memory) {
  if (const std::size_t size = lex(source).size(); size == 0 || size > kMostSearchedTokens) return {};
  const std::vector<std::string_view> dims = dims_in(purpose.definition);
  const Outline code(source, dims);
  const Vocabulary own(source);
  const Vocabulary wanted(purpose.definition);
  Draft draft{code, own, wanted, ratio_of(failure)};
  for (const auto make : {edit_constants, edit_names, edit_operators, edit_calls, add_operands, add_guards,
                          edit_statements, edit_types})
    make(draft);
  if (failure.fault == kernels::Fault::compile_error) edit_punctuation(draft, failure.line);
  const Precedents precedents(memory, purpose.op, failure);
  precedents.repeat(draft);

  const Clues clues(draft, failure);
  std::map<std::tuple<std::size_t, std::size_t, std::string>, std::size_t> known;
  std::vector<Edit> edits;
  for (Edit& edit : draft.edits) {
    if (edit.weight <= 0) continue;
    const Change change(code, edit);
    edit.weight *= clues.favour(edit, change) * precedents.favour(change);
    edit.statement = nullptr;
    tighten(edit, source);
    if (edit.begin == edit.end && edit.text.empty()) continue;
    const auto [place, is_new] = known.try_emplace({edit.begin, edit.end, edit.text}, edits.size());
    if (is_new) {
      edits.push_back(std::move(edit));
    } else {
      edits[place->second].weight += edit.weight;
    }
  }
  std::ranges::stable_sort(edits, std::greater(), &Edit::weight);
  return edits;
}

}  // namespace grite::harness::editing
