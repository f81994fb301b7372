#pragma once

#include <vector>

#include "grite/os/file.h"
#include "tests/kernels/corpus/manifest.h"
#include "tests/support/environment.h"

namespace grite::kernels {

inline const std::vector<CorpusEntry>& corpus() {
  static const std::vector<CorpusEntry> entries = read_manifest(test::source_file("kernels/corpus"));
  return entries;
}

/// Its cache is in the build folder, so all tests and all runs share their compiles.
inline Host corpus_host() {
  make_directories(CORPUS_CACHE, 0700);
  return {Environment::of_process(), CORPUS_CACHE};
}

}  // namespace grite::kernels
