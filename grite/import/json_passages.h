#pragma once

#include <exception>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "grite/import/decoding.h"

namespace grite {

/// Sorts its members: their order in a file does not change an event, and many of them cost no quadratic
/// time.
using SortedJson = nlohmann::json;

/// Visits the text of each record in JSON lines, in a JSON array, or in a run of indented objects.
/// What is none of these comes out as a passage too, for `parse_json_record` to refuse.
void each_json_passage(std::string_view text, const std::function<void(const Passage&)>& visit);

/// The JSON library's message, less its code, its position and its quotation of the input, which can be huge.
std::string_view json_fault(const std::exception& error);

/// Throws Error (bad input) unless `text` is one JSON object that an event has room for.
SortedJson parse_json_record(std::string_view text);

}  // namespace grite
