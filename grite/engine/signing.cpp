#include "grite/engine/signing.h"

#include <map>
#include <utility>

namespace grite {
namespace {

/// Their ids take a sixth of `limits::kEvent`.
constexpr std::ptrdiff_t kMostParents = 10'000;

/// Returns the subject's heads once they are few enough. A `merge` needs no reader: any release keeps a kind
/// that it does not know, and follows its `after`.
std::vector<EventId> merge_heads(Ledger::Writer& writer, const Subject& subject, std::vector<EventId> heads,
                                 const Stamp& stamp) {
  std::vector<Event> merges;
  while (std::ssize(heads) > kMostParents) {
    Draft merge = {.subject = subject, .payload = Unknown{"merge"}, .ts = stamp.now};
    merge.after.assign(heads.end() - kMostParents, heads.end());
    heads.resize(heads.size() - merge.after.size());
    merges.push_back(sign(std::move(merge), stamp.signer));
    heads.push_back(merges.back().id);
  }
  writer.add(std::move(merges));
  return heads;
}

}  // namespace

std::vector<Event> sign_all(Ledger::Writer& writer, std::vector<Draft> drafts, const Stamp& stamp) {
  return sign_all(writer, writer.view(), std::move(drafts), stamp);
}

std::vector<Event> sign_all(Ledger::Writer& writer, const State& state, std::vector<Draft> drafts,
                            const Stamp& stamp) {
  std::map<Subject, EventId> newest;
  std::vector<Event> events;
  for (Draft& draft : drafts) {
    if (const auto signed_here = newest.find(draft.subject); signed_here != newest.end()) {
      draft.after = {signed_here->second};
    } else if (auto entry = state.entry(draft.subject)) {
      draft.after = merge_heads(writer, draft.subject, std::move(entry->heads), stamp);
    }
    draft.ts = stamp.now;
    draft.via = stamp.via;
    draft.request = stamp.request;
    events.push_back(sign(std::move(draft), stamp.signer));
    newest[events.back().subject] = events.back().id;
  }
  return events;
}

}  // namespace grite
