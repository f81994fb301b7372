#pragma once

#include <memory>
#include <string>

#include "grite/state/entry.h"
#include "grite/view/database.h"

namespace grite {

/// The bits of `entries.hindrance` and `entries.shadow`.
constexpr std::int64_t kOpenChildBit = 1;
constexpr std::int64_t kBlockedBit = 2;
constexpr std::int64_t kDeferredBit = 4;

/// `entries.phase` is 0 for a free subject, else this.
constexpr std::int64_t phase_column(Phase phase) {
  return static_cast<std::int64_t>(phase) + 1;
}

/// What is added to the priority of a task that must come after all others, to give `entries.rank`.
constexpr std::int64_t kLastRanks = 5;

/// Opens the view, and creates its tables if it is new. Throws DamagedView if it has another release's
/// layout. The caller holds the store lock.
std::unique_ptr<Database> open_view(const std::string& path);

/// False for a database in memory, a temporary one and a URI.
bool is_view_file(const std::string& path);

/// Opens the file as it is, for reading. The caller holds the store lock for as long as it reads.
std::unique_ptr<Database> inspect_view(const std::string& path);

/// A view in memory, with what the file holds if that can be read, else empty. The caller holds the store
/// lock.
std::unique_ptr<Database> copy_view_to_memory(const std::string& path);

/// Where `retire_view` puts it.
std::string retired_view(const std::string& path);

/// Makes way for a new view, but keeps the old one: if the log turns out to be damaged too, it may hold the
/// last copy of some events.
void retire_view(const std::string& path);

/// Deletes the view's files. Connections that are still open find that they have `moved`.
void delete_view(const std::string& path);

}  // namespace grite
