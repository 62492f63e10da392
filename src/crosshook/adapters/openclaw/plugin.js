// Written by `@WRITER@`. It hands the agent's events to the crosshook launcher, and acts on the replies.
// prettier-ignore
export default {
  id: "@NAME@",
  register(api) {
    /* core */

    function ask(event, call, context, more = {}) {
      if (call.toolName === "tool_call") return {} // the call inside it comes here too
      const directory = api.runtime.agent.resolveAgentWorkspaceDir(api.config, context.agentId ?? "main")
      const named = { tool: call.toolName, call: call.toolCallId, arguments: call.params }
      return consult(event, { event, directory, session: context.sessionId, ...named, ...more })
    }

    function on(event, handler) {
      if (ENTRIES[event]) api.on(event, handler, { timeoutMs: (ENTRIES[event].timeout + 1) * 1000 })
    }

    on("before_tool_call", async (call, context) => {
      const { deny, args } = await ask("before_tool_call", call, context)
      return deny ? { block: true, blockReason: deny } : args && { params: args }
    })

    // after_tool_call can only watch, and this comes at the same moment.
    async function afterTool({ toolName, toolCallId, args, result, isError }, context) {
      const failed = Boolean(isError) || result?.details?.status === "error"
      const call = { toolName, toolCallId, params: args }
      const { output } = await ask("after_tool_call", call, context, { output: result, failed })
      if (typeof output === "string") return { result: { ...result, content: [{ type: "text", text: output }] } }
    }

    if (ENTRIES.after_tool_call) api.registerAgentToolResultMiddleware(afterTool, { runtimes: ["openclaw", "codex"] })
  },
};
