/* eslint-disable */
// Written by `crosshook sync`, for handlers in JavaScript or TypeScript. Its types are in crosshook.d.mts.
import { mkdtempSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, relative, resolve } from "node:path"
import process from "node:process"
import { fileURLToPath } from "node:url"

const BLANK = { /* fields */ }

export class Decision {
  constructor(outcome, reason, more = {}) {
    Object.assign(this, more, { outcome, reason })
  }
  static allow = (reason, more) => new Decision("allow", reason, more)
  static deny = (reason, more) => new Decision("deny", reason, more)
  static escalate = (reason, more) => new Decision("escalate", reason, more)
  static warn = (reason, more) => new Decision("warn", reason, more)
  static vouch = (reason, more) => new Decision("vouch", reason, more)
  static transform = (changes) => new Decision("transform", changes.reason, changes)
  static ask = Decision.escalate
  static approve = Decision.vouch
  static rewrite = Decision.transform
}

class WrongAnswer extends Error {}

export async function decide(handler, event, { repeat_at_stop = false } = {}) {
  const answer = (await handler(event)) ?? Decision.allow()
  if (!(answer instanceof Decision)) throw new WrongAnswer(`returned ${typeof answer}, not a Decision or nothing`)
  const loops = event.stop_active && ["deny", "escalate"].includes(answer.outcome) && !repeat_at_stop
  return loops ? Decision.warn(answer.reason, { evidence: answer.evidence }) : answer
}

export async function run(handler, options) {
  let said
  try {
    const chunks = []
    for await (const chunk of process.stdin) chunks.push(chunk)
    said = JSON.stringify(await decide(handler, JSON.parse(Buffer.concat(chunks).toString()), options))
  } catch (error) {
    console.error(error)
    said = JSON.stringify({ failure: error instanceof WrongAnswer ? error.message : described(error) })
  }
  // It exits at once, since a timer or a socket that is left open would keep the agent waiting.
  await new Promise(() => process.stdout.write(`\n{"v": 1, ${said.slice(1)}\n`, () => process.exit(0)))
}

// Never its message, which may quote a secret.
function described(error) {
  const frames = [...String(error?.stack).matchAll(/^ +at (?:.*\()?(file:\S+):(\d+):\d+\)?$/gm)]
  const own = frames.find(([, file]) => file !== import.meta.url && !file.includes("/node_modules/"))
  const place = own ? ` at ${relative(".", fileURLToPath(own[1]))} line ${own[2]}` : ""
  return `raised ${error?.constructor?.name ?? typeof error}${place}`
}

function built(own, fields = {}) {
  const event = { ...structuredClone(BLANK), agent: "claude_code", event: "pre_tool", session_id: "trial" }
  Object.assign(event, { cwd: process.cwd() }, own, fields)
  const blank = { new_path: null, content: null, edits: [] }
  event.files = event.files.map((file) => ({ ...blank, ...file, path: resolve(event.cwd, file.path).replaceAll("\\", "/") }))
  event.paths = event.files.map((file) => file.path)
  event.path = event.paths[0] ?? null
  event.workdir ??= event.kind === "shell" ? event.cwd : null
  let folder = event.state_dir
  const state_dir = { get: () => (folder ??= mkdtempSync(join(tmpdir(), "crosshook-"))), enumerable: true }
  // Only the runtime can parse a shell, and an empty list would pass a test of any policy.
  for (const name of event.kind === "shell" && !fields.commands ? ["commands"] : []) {
    const get = () => {
      throw new Error(`give ${name} to testing.shell, or test this with a [[check]]`)
    }
    Object.defineProperty(event, name, { get, enumerable: false })
  }
  return Object.defineProperty(event, "state_dir", state_dir)
}

export const testing = {
  shell: (command, fields) => built({ kind: "shell", command }, fields),
  write: (path, content, fields) => built({ kind: "write", content, files: [{ path, action: "write", content }] }, fields),
  edit: (path, old, content, fields) =>
    built({ kind: "edit", content, files: [{ path, action: "edit", content, edits: [{ old, new: content }] }] }, fields),
  read: (path, fields) => built({ kind: "read", files: [{ path, action: "read" }] }, fields),
  fetch: (url, fields) => built({ kind: "fetch", url, urls: [url] }, fields),
  mcp: (mcp_server, mcp_tool, input = {}, fields) => built({ kind: "mcp", mcp_server, mcp_tool, input }, fields),
  prompt: (prompt, fields) => built({ event: "prompt_submit", prompt }, fields),
  stop: (fields) => built({ event: "stop" }, fields),
}
