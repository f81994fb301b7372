#include "grite/base/error.h"
#include "harness/tune/tune.h"

namespace grite::harness {

[[gnu::weak]] SearchResult mend(const kernels::KernelFile&, const Memory&, kernels::Oracle&,
                                const SearchOptions&) {
  throw Error(Exit::environment, "this build has no search");
}
[[gnu::weak]] SearchResult tune(const kernels::KernelFile&, const Memory&, kernels::Oracle&,
                                const SearchOptions&) {
  throw Error(Exit::environment, "this build has no tuner");
}

}  // namespace grite::harness
