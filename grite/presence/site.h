#pragma once

#include <filesystem>

#include "grite/engine/engine.h"

namespace grite {

/// The clone in which actors wait and are kept. All that they share is files in its grite folder, so none of
/// it needs a daemon.
struct Site {
  Engine& engine;
  World& world;
  std::filesystem::path grite_dir;

  /// Whether `caller` claims at the gates, and so hears from other clones.
  bool is_shared(const Caller& caller) const { return caller.remote && !caller.offline && engine.joined(); }
};

}  // namespace grite
