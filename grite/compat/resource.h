#pragma once

#include <optional>
#include <string>

#include "grite/commands/context.h"

namespace grite {

/// What is claimed for a resource of the Rust grite's locks.
struct Resource {
  Subject subject;
  /// Absent for a task.
  std::optional<Glob> glob;

  Request claim(const ClaimTerms& terms) const;
};

/// `issue:ID` is that task, `path:P` is P from the root, and `repo:…` is every path. Any other name, and an
/// `issue:` that names no task, is a file under `.git`, which no work tree can have.
Resource resource_named(Context& context, const std::string& name);

/// The resource of a claimed subject, and a name that gives it.
Resource resource_of(const Entry& entry, const Claim& claim);
std::string name_of(const Resource& resource);

/// Whether `outer` plainly holds all of `inner`. With a wildcard it may say no although it does.
bool covers(const Resource& outer, const Resource& inner);

}  // namespace grite
