// Written by `@WRITER@`. It hands the agent's events to the crosshook launcher, and acts on the replies.
// prettier-ignore
export default function crosshook(pi) {
  /* core */

  const heldContext = new Map() // by call: before a tool there is nowhere to put it, so it follows the result
  let refusedStops = 0

  const note = (content) => ({ customType: "crosshook", content, display: false })
  const tell = (ctx, text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text))
  const ofCall = (event) => ({ tool: event.toolName, call: event.toolCallId, arguments: event.input })

  async function ask(event, ctx, more = {}) {
    const session = { session: ctx.sessionManager.getSessionId(), transcript: ctx.sessionManager.getSessionFile() }
    const reply = await consult(event.type, { event: event.type, directory: ctx.cwd, ...session, ...more })
    if (reply.warning) tell(ctx, reply.warning)
    return reply
  }

  pi.on("session_start", async (event, ctx) => {
    const { context } = await ask(event, ctx)
    if (context) pi.sendMessage(note(context), { deliverAs: "nextTurn" })
  })
  pi.on("input", async (event, ctx) => {
    refusedStops = 0
    const { deny, context } = await ask(event, ctx, { prompt: event.text })
    if (deny) tell(ctx, deny)
    else if (context) pi.sendMessage(note(context), { deliverAs: "nextTurn" })
    return { action: deny ? "handled" : "continue" }
  })
  pi.on("tool_call", async (event, ctx) => {
    const { deny, args, context } = await ask(event, ctx, ofCall(event))
    if (deny) return { block: true, reason: deny }
    if (args) Object.assign(event.input, args)
    if (context) heldContext.set(event.toolCallId, context)
  })
  pi.on("tool_result", async (event, ctx) => {
    const { context, output } = await ask(event, ctx, { ...ofCall(event), output: event.content, failed: event.isError })
    const text = [heldContext.get(event.toolCallId), context].filter(Boolean).join("\n")
    heldContext.delete(event.toolCallId)
    const content = typeof output === "string" ? [{ type: "text", text: output }] : event.content
    if (text) return { content: [...content, { type: "text", text }] }
    if (content !== event.content) return { content }
  })
  pi.on("agent_before_settle", async (event, ctx) => {
    const { deny } = await ask(event, ctx, { refusals: refusedStops })
    if (!deny) return
    refusedStops += 1
    return { entries: [...event.entries, { type: "custom_message", ...note(deny), display: true }], continue: true }
  })
  pi.on("session_before_compact", async (event, ctx) => void (await ask(event, ctx)))
  pi.on("session_shutdown", async (event, ctx) => void (await ask(event, ctx)))
}
