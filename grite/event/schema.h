#pragma once

#include "grite/event/event.h"

// The members of each JSON object in an event, stated once for the encoder and the decoder.
// `need` is always there. `may` is left out when it is empty, false or absent.

namespace grite {

/// Times outside the years 1 to 9999 are malformed, which keeps all arithmetic on them in range.
constexpr Timestamp kEarliestTime = from_unix_ms(-62'135'596'800'000);
constexpr Timestamp kLatestTime = from_unix_ms(253'402'300'799'999);

void members(auto& io, Actor& actor) {
  io.need("actor_id", actor.id);
  io.need("actor_name", actor.name);
}

void members(auto& io, Link& link) {
  io.need("type", link.type);
  io.need("target", link.target);
}

void members(auto& io, Origin& origin) {
  io.need("format", origin.format);
  io.need("id", origin.id);
  io.need("updated_ts", origin.updated);
  io.need("record", origin.record);
}

void members(auto& io, Fields& fields) {
  io.may("title", fields.title);
  io.may("body", fields.body);
  io.may("priority", fields.priority);
  io.may("parent", fields.parent);
  io.may("check", fields.check);
  io.may("check_arg", fields.check_arg);
  io.may("deferred", fields.deferred);
  io.may("links", fields.links);
  io.may("origin", fields.origin);
}

void members(auto& io, Create& create) {
  members(io, create.fields);
  io.may("labels", create.labels);
  io.may("assignees", create.assignees);
  io.may("blocked_by", create.blocked_by);
  io.may("paths", create.paths);
  io.may("aliases", create.aliases);
  io.may("files", create.files);
}

void members(auto& io, Update& update) {
  members(io, update.fields);
}

void members(auto& io, Comment& comment) {
  io.need("body", comment.body);
  io.may("key", comment.key);
  io.may("author", comment.author);
  io.may("written_ts", comment.written);
}

template <class Tag, class Member>
void members(auto& io, SetChange<Tag, Member>& change) {
  io.may("add", change.add);
  io.may("remove", change.remove);
}

void members(auto& io, Claim& claim) {
  io.need("expires_ts", claim.expires);
  io.may("takes_over", claim.takes_over);
  io.may("branch", claim.branch);
  io.may("worktree", claim.worktree);
  io.may("offline", claim.offline);
  io.may("file", claim.file);
  io.may("waited_ms", claim.waited);
  io.may("source", claim.source);
}

void members(auto& io, Renew& renew) {
  io.need("claim", renew.claim);
  io.need("expires_ts", renew.expires);
}

void members(auto& io, Release& release) {
  io.need("claim", release.claim);
  io.need("cause", release.cause);
  io.may("note", release.note);
  io.may("holder", release.holder);
  io.may("source", release.source);
}

void members(auto& io, Submit& submit) {
  io.may("claim", submit.claim);
  io.may("branch", submit.branch);
  io.may("commit", submit.commit);
  io.may("url", submit.url);
  io.may("verification", submit.verification);
}

void members(auto& io, Close& close) {
  io.may("claim", close.claim);
  io.may("reason", close.reason);
  io.may("forced", close.forced);
  io.may("verification", close.verification);
}

void members(auto& io, Reopen& reopen) {
  io.need("ends", reopen.ends);
}

void members(auto& io, Collision& collision) {
  io.need("action", collision.action);
  io.need("reason", collision.reason);
  io.may("holder", collision.holder);
  io.may("rival", collision.rival);
  io.may("expires_ts", collision.expires);
  io.may("contested", collision.contested);
  io.may("blockers", collision.blockers);
  io.may("withdraws", collision.withdraws);
  io.may("picked", collision.picked);
  io.may("waited_ms", collision.waited);
}

void members(auto& io, Import& batch) {
  io.need("format", batch.format);
  io.may("file", batch.file);
  io.need("created", batch.created);
  io.need("updated", batch.updated);
  io.may("digest", batch.digest);
}

void members(auto& io, Verification& run) {
  io.need("check", run.check);
  io.may("argument", run.argument);
  io.need("command", run.command);
  io.need("source", run.source);
  io.need("passed", run.passed);
  io.need("exit", run.exit);
  io.may("timed_out", run.timed_out);
  io.may("tree", run.tree);
  io.may("commit", run.commit);
  io.need("output", run.output);
  io.need("duration_ms", run.took);
}

void members(auto& io, Wait& wait) {
  io.may("holder", wait.holder);
  io.may("rival", wait.rival);
  io.may("contested", wait.contested);
  io.may("labels", wait.labels);
  io.may("until_ts", wait.until);
}

void members(auto& io, Attempt& attempt) {
  io.need("result", attempt.result);
  io.need("summary", attempt.summary);
  io.may("file", attempt.file);
  io.may("symptom", attempt.symptom);
  io.may("before", attempt.before);
  io.may("after", attempt.after);
  io.may("tried", attempt.tried);
  io.may("tags", attempt.tags);
}

void members(auto& io, Redact& redact) {
  io.need("event", redact.event);
}

void members(auto& /*io*/, Unknown& /*unknown*/) {}

/// The envelope, less what the signer and the payload's type supply.
void members(auto& io, Draft& draft) {
  io.need("subject", draft.subject);
  io.need("after", draft.after);
  io.need("ts", draft.ts);
  io.may("via", draft.via);
  io.may("confirms", draft.confirms);
  io.may("request", draft.request);
}

}  // namespace grite
