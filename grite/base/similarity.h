#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// Whether titles say the same. ASCII letter case, punctuation, word order, English endings and words such as
// "the" do not count. Titles that differ in a number or in an identifier (`parse_args`, `main.c`, `readFile`)
// are about different things, however much else they share.

namespace grite {

/// The percentage of their words that both titles have.
int title_similarity(std::string_view a, std::string_view b);

/// A hash of each word that counts. Titles that are alike share most of them.
std::vector<std::int64_t> title_words(std::string_view title);

/// The groups of two or more titles that are linked by a similarity of at least `percent`, as ascending
/// indexes. It takes near-linear time: a title is compared only with a few that share its rarest words. So
/// titles with the same words are always linked, but a near match can be missed among very many that have no
/// rare word.
std::vector<std::vector<std::uint32_t>> similar_titles(std::span<const std::string_view> titles, int percent);

}  // namespace grite
