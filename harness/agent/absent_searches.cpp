#include "grite/base/error.h"
#include "harness/search/search.h"

namespace grite::harness {

[[gnu::weak]] SearchResult mend(const kernels::KernelFile&, const Memory&, kernels::Oracle&,
                                const SearchOptions&) {
  throw Error(Exit::environment, "this build has no search");
}

}  // namespace grite::harness
