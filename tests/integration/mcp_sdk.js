// Usage: node mcp_sdk.js GRITE REPOSITORY
// Works through a small backlog with the official SDK's client, which checks each message against the protocol.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { Client as StatelessClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as StatelessTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema, ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const [command, cwd] = process.argv.slice(2);
const env = /** @type {Record<string, string>} */ (process.env);
const client = new Client({ name: "test", version: "1" });
/** @type {Error[]} */
const complaints = [];
client.onerror = (/** @type {Error} */ error) => complaints.push(error);
await client.connect(new StdioClientTransport({ command, args: ["mcp"], cwd, env }));

const { tools } = await client.listTools();
const unused = new Set(tools.map((tool) => tool.name));

/**
 * Calls a tool with arguments that its schema accepts, and returns what a model would read.
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @returns {Promise<any>}
 */
async function call(name, args = {}) {
  const schema = tools.find((tool) => tool.name === name)?.inputSchema;
  assert(schema && new AjvJsonSchemaValidator().getValidator(schema)(args).valid, `${name} refuses its arguments`);
  unused.delete(name);
  const { content, isError } = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
  assert(content.length === 1 && content[0].type === "text");
  assert.doesNotMatch(content[0].text, /:null|:\[\]|:""|:\{\}|[0-9a-f]{32}|_ts"/, `${name} is not compact`);
  const reply = JSON.parse(content[0].text);
  assert.equal(isError, "error" in reply);
  return reply;
}

/** @param {string[]} args */
function shell(...args) {
  return execFileSync(command, args, { cwd, encoding: "utf8" });
}

assert.equal(client.getServerVersion()?.name, "grite");
const instructions = client.getInstructions() ?? "";
assert.match(instructions, /claim_task/);
assert(tools.length <= 15);
assert.deepEqual(
  tools.filter((tool) => tool.annotations?.readOnlyHint).map((tool) => tool.name),
  ["prime", "status", "list_tasks", "show_task"],
);
await client.ping();
await assert.rejects(client.callTool({ name: "export" }), { code: ErrorCode.InvalidParams });

const lexer = (await call("create_task", { title: "Lexer", body: "Zwölf\ntokens", priority: 1, label: ["core"] })).task.id;
const parser = (await call("create_task", { title: "Parser" })).task.id;
assert.equal((await call("edit_dependencies", { id: parser, blocked_by: [lexer] })).task.status, "blocked");
assert.equal((await call("edit_dependencies", { id: parser, blocked_by: [lexer], remove: true })).task.status, "ready");
assert.equal((await call("update_task", { id: parser, priority: 3 })).task.priority, 3);
assert.deepEqual(await call("list_tasks", { ready: true, limit: 1 }), {
  tasks: [{ id: lexer, title: "Lexer", status: "ready", priority: 1, labels: ["core"] }],
  tasks_more: 1,
});

assert.equal((await call("claim_task")).task.body, "Zwölf\ntokens");
assert.match((await call("renew_task", { id: lexer, ttl: "5h" })).task.claim.expires, /^in [45]h/);
await call("comment_on_task", { id: lexer, body: "Half done" });
assert.equal((await call("prime")).notes[0].text, "Half done");
await call("release_task", { id: lexer, note: "Mind the tabs" });
assert.equal((await call("show_task", { id: lexer })).comments[0].body, "Half done");
assert.equal((await call("claim_task", { label: ["core"] })).handover.notes[0].note, "Mind the tabs");

assert.equal((await call("claim_paths", { glob: ["src/**/*.h"] })).claims[0].path, "src/**/*.h");
assert.equal((await call("status")).claims.length, 2);
assert.equal((await call("release_paths", { glob: ["src/**/*.h"] })).released.length, 1);

shell("claim", "path", "docs", "--actor", "writer");
const { error } = await call("claim_paths", { glob: ["docs/a.md"] });
assert.deepEqual([error.code, error.holder.actor_name], ["conflict", "writer"]);
assert(error.message && error.hint);

const impatience = new AbortController();
const waiting = client.callTool({ name: "claim_paths", arguments: { glob: ["docs"], wait: "1m" } }, undefined, {
  signal: impatience.signal,
  onprogress: () => impatience.abort("heard that it waits"),
});
await assert.rejects(waiting, /heard that it waits/);

execFileSync("git", ["config", "check.tests.command", "echo 3 failed; exit 1"], { cwd });
shell("task", "update", lexer, "--check", "tests");
const failed = (await call("close_task", { id: lexer })).error;
assert.equal(failed.code, "check_failed");
assert.match(failed.message, /3 failed/);
execFileSync("git", ["config", "check.tests.command", "true"], { cwd });
const closed = await call("close_task", { id: lexer, reason: "Done", next: true });
assert.deepEqual([closed.task.status, closed.next.task.id], ["closed", parser]);
assert.equal((await call("submit_task", { id: parser, url: "https://example.com/pull/7" })).task.status, "submitted");
assert.equal((await call("claim_task")).error.code, "not_found");

await client.close();
assert.deepEqual([...unused], []);
assert.deepEqual(complaints, []);

// The SDK's second version speaks the revision that has no handshake.
const stateless = new StatelessClient({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
await stateless.connect(new StatelessTransport({ command, args: ["mcp"], cwd, env }));
assert.equal(stateless.getNegotiatedProtocolVersion(), "2026-07-28");
assert.equal(stateless.getInstructions(), instructions);
assert.deepEqual((await stateless.listTools()).tools, tools);
assert.equal((await stateless.callTool({ name: "show_task", arguments: { id: lexer } })).isError, false);
await stateless.close();
