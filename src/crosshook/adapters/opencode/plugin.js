// Written by `@WRITER@`. It hands the agent's callbacks to the crosshook launcher, and acts on the replies.
// It is one declaration, since prettier skips only one statement, and would still add that one's semicolon.
// prettier-ignore
export async function crosshook({ client, directory }) {
  /* core */

  const heldContext = new Map() // by call: before a tool there is nowhere to put it, so it follows the result
  const running = new Set()
  const roots = new Map() // by a subagent's session: the one that it works for
  let lastSession

  async function ask(native, hook, input, output) {
    const reply = await consult(native, { hook, input, output, directory, root_session: roots.get(input?.sessionID) })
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
      if (typeof reply.output === "string" && Array.isArray(output?.content)) output.content = [{ type: "text", text: reply.output }]
      else if (typeof reply.output === "string" && output) output.output = reply.output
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
      const { id, parentID } = input.event.type === "session.created" ? (input.event.properties.info ?? {}) : {}
      if (parentID) roots.set(id, roots.get(parentID) ?? parentID)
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
