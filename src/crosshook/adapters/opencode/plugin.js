// Written by `crosshook sync`. It hands opencode's callbacks to the crosshook launcher, and acts on the replies.
import { spawn } from "node:child_process"

const ENTRIES = { /* entries */ }

const SHELL = process.platform === "win32" ? ["powershell.exe", "-NoProfile", "-Command"] : ["/bin/sh", "-c"]
const NO_REPLY = { deny: "crosshook: the hooks gave no reply, so this is blocked. A person can run: crosshook doctor" }

function launch(entry, payload, directory) {
  return new Promise((resolve, reject) => {
    const child = spawn(SHELL[0], [...SHELL.slice(1), entry.command], {
      cwd: directory,
      env: { ...process.env, PWD: directory },
      stdio: ["pipe", "pipe", "ignore"],
    })
    const timer = setTimeout(() => {
      child.kill("SIGKILL")
      reject(new Error("timed out"))
    }, entry.timeout * 1000)
    const chunks = []
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {})
    child.on("error", reject)
    child.on("close", (code) => {
      clearTimeout(timer)
      code === 0 ? resolve(Buffer.concat(chunks).toString()) : reject(new Error(`exit ${code}`))
    })
    child.stdin.end(JSON.stringify(payload))
  })
}

export const crosshook = async ({ client, directory }) => {
  const heldContext = new Map() // by call: before a tool there is nowhere to put it, so it follows the result
  const running = new Set()
  let lastSession

  async function ask(native, hook, input, output) {
    const entry = ENTRIES[native]
    if (!entry) return {}
    let reply
    try {
      reply = JSON.parse((await launch(entry, { hook, input, output, directory }, directory)).trim() || "{}")
    } catch {
      reply = entry.shut ? NO_REPLY : {}
    }
    if (reply.warning) {
      client.tui?.showToast({ body: { title: "crosshook", message: reply.warning, variant: "warning" } }).catch(() => {})
    }
    if (reply.deny) throw new Error(reply.deny)
    return reply
  }

  return {
    "tool.execute.before": async (input, output) => {
      const reply = await ask("tool.execute.before", "tool.execute.before", input, output)
      if (reply.args) Object.assign(output.args, reply.args) // opencode keeps its own reference to this object
      if (reply.context) heldContext.set(input.callID, reply.context)
    },
    "tool.execute.after": async (input, output) => {
      const reply = await ask("tool.execute.after", "tool.execute.after", input, output)
      const text = [heldContext.get(input.callID), reply.context].filter(Boolean).join("\n")
      heldContext.delete(input.callID)
      if (text && Array.isArray(output?.content)) output.content.push({ type: "text", text })
      else if (text && output) output.output = `${output.output ?? ""}\n\n${text}`
    },
    "chat.message": async (input, output) => {
      const reply = await ask("chat.message", "chat.message", input, output)
      const last = output.parts.at(-1)
      if (reply.context && last) {
        const { sessionID, messageID } = last
        output.parts.push({ id: `${last.id}x`, sessionID, messageID, type: "text", text: reply.context, synthetic: true })
      }
    },
    "experimental.session.compacting": async (input, output) => {
      const reply = await ask("experimental.session.compacting", "experimental.session.compacting", input, output)
      if (reply.context) output.context.push(reply.context)
    },
    event: async (input) => {
      if (input.event.type === "session.idle") lastSession = input.event.properties.sessionID
      const failed = input.event.properties?.part?.state?.status === "error"
      const asked = ask(failed ? "tool.error" : input.event.type, "event", input).catch(() => {})
      running.add(asked)
      await asked
      running.delete(asked)
    },
    // opencode does not wait for `event`, and would exit under the last hook.
    dispose: async () => {
      await Promise.all(running)
      await ask("dispose", "dispose", { sessionID: lastSession })
    },
  }
}
