#include "kernels/cpu/batch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>

#include "grite/os/file.h"
#include "kernels/backend/worker.h"
#include "kernels/cpu/gpu_only.h"
#include "kernels/cpu/jobs.h"
#include "kernels/cpu/merge.h"
#include "kernels/cpu/translate.h"
#include "kernels/cpu/workshop.h"

namespace grite::kernels::cpu {
namespace {

/// Indices of members, ascending.
using Slots = std::vector<std::size_t>;

/// A compiled batch, and the folder that holds it.
struct BatchModule {
  BatchModule(std::shared_ptr<const Removal> where, WorkerSpec spec)
      : folder(std::move(where)), workers(std::move(spec)) {}

  std::shared_ptr<const Removal> folder;
  WorkerPool workers;
};

class SlotProgram final : public Program {
 public:
  SlotProgram(std::shared_ptr<BatchModule> module, std::size_t slot)
      : module_(std::move(module)), slot_(std::to_string(slot)) {}

  std::optional<Trap> run(Execution& execution) override {
    const auto attempt = [&] { return module_->workers.run(execution, deadline_of(execution), slot_); };
    std::optional<Trap> trap = attempt();
    // A crash may be the late effect of what another kernel did to the worker. The next one is fresh.
    if (trap && trap->message.find(" signal ") != std::string::npos) trap = attempt();
    if (trap) drop_places(trap->message);
    return trap;
  }

 private:
  static void drop_places(std::string& text) {
    for (std::size_t at = text.find(" @"); at != std::string::npos; at = text.find(" @", at))
      text.erase(at, std::min(text.find('@', at + 2), text.size()) + 1 - at);
  }

  std::shared_ptr<BatchModule> module_;
  std::string slot_;
};

std::shared_ptr<const Removal> make_batch_folder(const Host& host) {
  auto folder = std::make_shared<const Removal>(temporary_name(host.cache / "built" / "batch"));
  make_directories(folder->path(), S_IRWXU);
  return folder;
}

/// Whatever goes wrong and is not plainly one member's fault halves the set, down to a member that is left to
/// be compiled alone. So no member is blamed for another.
class Batch {
 public:
  Batch(const Host& host, const HostCompiler& compiler, std::span<const BatchMember> members, Element dtype)
      : host_(host),
        members_(members),
        dtype_(dtype),
        folder_(make_batch_folder(host)),
        workshop_(compiler, folder_->path()),
        results_(members.size()) {}

  std::vector<BatchResult> build() && {
    std::map<std::string, Slots> groups;
    for (std::size_t slot = 0; slot < members_.size(); ++slot) {
      std::optional<Layout> layout = layout_of(members_[slot].kernel->source);
      if (!layout) continue;
      layouts_[slot] = std::move(*layout);
      const auto buffers = arguments_of({}, *members_[slot].signature, dtype_);
      groups[fmt::format("{} {} {}", recipe_of(slot) == Recipe::batch, buffers, layouts_[slot].head)]
          .push_back(slot);
    }
    for (const auto& [key, slots] : groups) expand(slots);
    // If the first does not compile here, the cause may be the namespace, so the caller has to ask again.
    if (!results_[0].program) results_[0].error.clear();
    return std::move(results_);
  }

 private:
  using Outlines = std::map<std::size_t, std::vector<Declaration>>;

  Recipe recipe_of(std::size_t slot) const {
    const auto& [kernel, signature] = members_[slot];
    const auto is_struct = [&](const Signature::Pointer& buffer) {
      return size_of(buffer.element.value_or(dtype_)) == 2;
    };
    const bool is_scalar = layouts_.at(slot).is_scalar && kernel->headers.empty() &&
                           kernel->defines.empty() && size_of(dtype_) != 2 &&
                           std::ranges::none_of(signature->buffers, is_struct);
    return is_scalar ? Recipe::scalar_batch : Recipe::batch;
  }

  void expand(Slots slots) {
    if (slots.empty()) return;
    const std::size_t first = slots[0];
    std::string source =
        fmt::format("{}\n{}\n{}{}", type_definition(dtype_), kAnchorSource,
                    "extern \"C\" GRITE_EXPORT void grite_launch(int) {}\n", layouts_[first].head);
    for (const std::size_t slot : slots) source += slot_source(slot, layouts_[slot], members_[slot], dtype_);
    const ProcessResult result = workshop_.preprocess(*members_[first].kernel, source, recipe_of(first));
    if (!result.ok()) {
      const auto errors = errors_by_slot(result.out);
      if (std::erase_if(slots, [&](std::size_t slot) { return errors.contains(slot); }) > 0) expand(slots);
      return;
    }
    const Expansion expansion = split_slots(workshop_.preprocessed());
    if (has_inline_assembly(expansion.head)) return;
    if (expansion.slots.size() != slots.size()) {
      if (slots.size() == 1) return;
      const auto middle = slots.begin() + static_cast<std::ptrdiff_t>(slots.size() / 2);
      expand({slots.begin(), middle});
      return expand({middle, slots.end()});
    }
    Outlines outlines;
    for (const auto& [slot, code] : expansion.slots) {
      if (has_inline_assembly(code)) continue;
      if (auto declarations = declarations_of(code)) {
        outlines[slot] = std::move(*declarations);
      } else {
        results_[slot].error = "error: its brackets do not match";
      }
    }
    compile(expansion.head, std::move(outlines), true);
  }

  void compile(std::string_view head, Outlines outlines, bool shares) {
    while (!outlines.empty()) {
      const std::filesystem::path output = folder_->path() / fmt::format("{}.so", modules_++);
      const ProcessResult result = workshop_.compile(translate(merge_slots(head, outlines, shares)),
                                                     recipe_of(outlines.begin()->first), output);
      if (result.ok() && adopt(output, outlines)) return;
      std::size_t blamed = 0;
      for (auto& [slot, error] : errors_by_slot(result.out)) {
        if (outlines.erase(slot) == 0) continue;
        results_[slot].error = std::move(error);
        ++blamed;
      }
      if (blamed > 0 || (!result.ok() && std::exchange(shares, false))) continue;
      if (outlines.size() == 1) return;
      Outlines half;
      while (half.size() < outlines.size()) half.insert(outlines.extract(outlines.begin()));
      compile(head, std::move(half), shares);
    }
  }

  /// False if the module is not sound as a whole.
  bool adopt(const std::filesystem::path& path, const Outlines& outlines) {
    Symbols symbols = read_symbols(read_file(path));
    std::map<std::size_t, Symbols> own;
    std::erase_if(symbols.shared, [&](const Symbols::Variable& variable) {
      if (variable.slot) own[*variable.slot].shared.push_back(variable);
      return variable.slot.has_value();
    });
    if (find_flaw(symbols)) return false;
    const Signature& signature = *members_[outlines.begin()->first].signature;
    WorkerSpec spec{
        .program = "grite-kernel-cpu", .arguments = arguments_of(path, signature, dtype_), .env = host_.env};
    spec.arguments.insert(spec.arguments.begin(), "--batch");
    const auto module = std::make_shared<BatchModule>(folder_, std::move(spec));
    // With no launch, only what runs as the module is loaded can fail.
    Execution nothing{.dtype = dtype_,
                      .buffers = std::vector<std::vector<std::byte>>(signature.buffers.size())};
    if (module->workers.run(nothing, deadline_of(nothing))) return false;
    for (const auto& [slot, declarations] : outlines) {
      if (const auto flaw = find_flaw(own[slot])) {
        results_[slot].error = "error: " + *flaw;
      } else {
        results_[slot].program = std::make_unique<SlotProgram>(module, slot);
      }
    }
    return true;
  }

  const Host& host_;
  std::span<const BatchMember> members_;
  Element dtype_;
  std::shared_ptr<const Removal> folder_;
  Workshop workshop_;
  std::map<std::size_t, Layout> layouts_;
  std::vector<BatchResult> results_;
  std::size_t modules_ = 0;
};

}  // namespace

std::vector<BatchResult> build_batch(const Host& host, const HostCompiler& compiler,
                                     std::span<const BatchMember> members, Element dtype) {
  if (members.empty()) return {};
  return Batch(host, compiler, members, dtype).build();
}

}  // namespace grite::kernels::cpu
