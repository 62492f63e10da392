// Written by `@WRITER@`. It hands the agent's events to the crosshook launcher, and acts on the replies.
// prettier-ignore
export default (() => {
  /* core */

  // Cline waits 3 seconds for a plugin, and then runs the call. So a gate that is not done by then refuses the call,
  // and goes on working; the model's next try of the same call takes up its answer.
  const PATIENCE_MS = 2200
  const KEPT_MS = 60_000
  const NOT_YET = { deny: "crosshook: the hooks are still judging this call, so it did not run. Make the same call again." }
  const unanswered = new Map()
  let directory = process.cwd()
  let session

  async function inTime(asking) {
    let timer
    const reply = await Promise.race([asking, new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MS)))])
    clearTimeout(timer)
    return reply
  }

  function ask(event, { toolCall, input }, more = {}) {
    const call = toolCall && { tool: toolCall.toolName, call: toolCall.toolCallId, arguments: input }
    return consult(event, { event, directory, session, ...call, ...more })
  }

  async function beforeTool(context) {
    const key = JSON.stringify([context.toolCall.toolName, context.input])
    const asking = unanswered.get(key) ?? ask("beforeTool", context)
    unanswered.delete(key)
    let reply = await inTime(asking)
    if (!reply && ENTRIES.beforeTool.shut) {
      unanswered.set(key, asking)
      asking.then(() => setTimeout(() => unanswered.get(key) === asking && unanswered.delete(key), KEPT_MS).unref())
      reply = NOT_YET
    }
    if (reply?.deny) return { skip: true, reason: reply.deny }
    return { input: reply?.args, appendContext: reply?.context }
  }

  return {
    name: "@NAME@",
    manifest: { capabilities: ["hooks"] },
    setup(_, context) {
      directory = context.workspaceInfo?.rootPath ?? directory
      session = context.session?.sessionId
    },
    hooks: {
      beforeTool,
      async afterTool(context) {
        const { output, isError } = context.result
        const late = ENTRIES.afterTool?.withholds ? NO_OUTPUT : {}
        const reply = (await inTime(ask("afterTool", context, { output, failed: isError }))) ?? late
        const result = typeof reply.output === "string" ? { ...context.result, output: reply.output } : undefined
        return { result, appendContext: reply.context }
      },
      async afterRun(context) {
        if (!context.snapshot.parentAgentId) await inTime(ask("afterRun", context))
      },
    },
  }
})();
