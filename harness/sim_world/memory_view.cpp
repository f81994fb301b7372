#include "harness/sim_world/memory_view.h"

#include <fmt/format.h>

#include <atomic>

#include "grite/view/database.h"

namespace grite::harness {
namespace {

/// With a shared cache, all connections use one copy of the pages.
std::string fresh_view_uri() {
  static std::atomic<std::uint64_t> made = 0;
  return fmt::format("file:view-{}?mode=memory&cache=shared", ++made);
}

}  // namespace

MemoryView::MemoryView() : uri_(fresh_view_uri()), keeper_(std::make_unique<Database>(uri_)) {}
MemoryView::MemoryView(MemoryView&&) noexcept = default;
MemoryView& MemoryView::operator=(MemoryView&&) noexcept = default;
MemoryView::~MemoryView() = default;

MemoryView MemoryView::copy() const {
  MemoryView twin;
  keeper_->run("VACUUM INTO ?", twin.uri_);
  return twin;
}

}  // namespace grite::harness
