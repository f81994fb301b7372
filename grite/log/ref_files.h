#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "grite/log/store.h"

// The refs of a store, read and written as the files that git keeps them in. `store` is the bare repository.

namespace grite {

/// Needs no lock. Throws Error if the ref holds no commit id, or is gone from a log that has started.
std::optional<CommitId> read_head_ref(const std::filesystem::path& store);

/// The caller holds the store lock, so any lock file of git's kind is stale, and is taken over.
void write_head_ref(const std::filesystem::path& store, const CommitId& commit);

/// Notes whether the log has had a head, so that a lost ref is not taken for an empty log. Never throws.
void mark_started(const std::filesystem::path& store, bool started);

bool has_sound_packed_refs(const std::filesystem::path& store);

/// Lock files too.
std::vector<std::filesystem::path> unreadable_fetched_refs(const std::filesystem::path& store);

/// One that a crash has left broken counts as missing: it is only a copy, and the next fetch mends it.
Tips read_fetched_refs(const std::filesystem::path& store);

/// Removes the lock files and broken refs that a killed fetch leaves. The caller holds the remote lock.
/// False if there were none.
bool clear_fetch_debris(const std::filesystem::path& store);

}  // namespace grite
