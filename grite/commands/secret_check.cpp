#include "grite/commands/secret_check.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "grite/base/error.h"
#include "grite/base/overloaded.h"
#include "grite/base/secrets.h"
#include "grite/commands/context.h"
#include "grite/event/texts.h"

namespace grite {
namespace {

void refuse_secret_in(std::string_view field, std::string_view text) {
  const auto secret = find_secret(text);
  if (!secret) return;
  throw Error(Exit::bad_input, fmt::format("`{}` holds what looks like {}", field, secret->kind),
              "nothing was written, since every clone keeps the log for good; take it out, or add "
              "--allow-secret if it is no secret",
              std::make_shared<Json>(Json{{"reason", "secret"}, {"field", field}, {"kind", secret->kind}}));
}

void refuse_secrets_in(const Payload& payload) {
  each_text(payload, [&](std::string_view member, const std::string& text) {
    const bool is_set_change = member == "add" || member == "remove";
    const std::string_view set = std::holds_alternative<Label>(payload) ? "labels" : "assignees";
    refuse_secret_in(is_set_change ? set : member, text);
  });
}

}  // namespace

void refuse_secrets(Context& context, const Request& request) {
  if (context.args().has("--allow-secret")) return;
  refuse_secret_in("actor", context.caller().signer->actor().name);
  std::visit(Overloaded{[](const CreateRequest& create) { refuse_secrets_in(create.create); },
                        [](const EditRequest& edit) { refuse_secrets_in(edit.edit); },
                        [](const ClaimRequest& claim) {
                          for (const std::string& label : claim.labels) refuse_secret_in("labels", label);
                        },
                        [](const PathClaimRequest& claim) {
                          for (const Glob& glob : claim.globs) refuse_secret_in("paths", glob.text);
                        },
                        [](const RenewRequest& /*renew*/) {},
                        [](const ReleaseRequest& release) { refuse_secret_in("note", release.note); },
                        [](const SweepRequest& sweep) { refuse_secret_in("note", sweep.note); },
                        [](const SubmitRequest& submit) { refuse_secret_in("url", submit.submit.url); },
                        [](const CloseRequest& close) { refuse_secret_in("reason", close.close.reason); },
                        [](const ReopenRequest& /*reopen*/) {},
                        [](const RecordRequest& record) {
                          // A check's command and output are masked, and its argument is in the log already.
                          if (!std::holds_alternative<Verification>(record.fact))
                            refuse_secrets_in(record.fact);
                        }},
             request);
}

}  // namespace grite
