#pragma once

#include <string_view>

// The types of Link that hold what the Rust grite has fields for.

namespace grite {

/// The URL, then a line feed and the note if there is one.
constexpr std::string_view kUrlLink = "url";
/// Name, SHA-256 and MIME type, with line feeds between.
constexpr std::string_view kAttachmentLink = "attachment";
/// A task's id.
constexpr std::string_view kRelatedLink = "related_to";
/// The id of a task that this one blocks. It only records that the dependency was stated from this end.
constexpr std::string_view kBlockingLink = "blocking";

}  // namespace grite
