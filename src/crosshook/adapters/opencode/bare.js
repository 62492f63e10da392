// The bare hook of `witness`: the least that a plugin can do. recipe.py puts `commands` in front.
// A plugin runs inside opencode, so its crash is an exception, and nothing times it out.
import { spawnSync } from "node:child_process";

export const Bare = async ({ directory }) => {
  const ask = (native, hook, input, output) => {
    if (!commands[native]) return {};
    const done = spawnSync("sh", ["-c", `exec ${commands[native]}`], {
      input: JSON.stringify({ hook, input, output, directory }),
      encoding: "utf8",
    });
    if (done.signal) throw new TypeError("the plugin crashed");
    const reply = done.stdout.startsWith("{") ? JSON.parse(done.stdout) : {};
    if (reply.deny || done.status === 2) throw new Error(reply.deny ?? done.stderr);
    return reply;
  };
  const callback = (hook, apply) => ({
    [hook]: async (input, output) => apply(ask(hook, hook, input, output), output),
  });
  return {
    ...callback("tool.execute.before", ({ args }, output) => Object.assign(output.args, args)),
    ...callback("tool.execute.after", ({ context = "" }, output) => (output.output += context)),
    ...callback("chat.message", ({ context = "" }, output) => (output.parts[0].text += context)),
    ...callback("experimental.session.compacting", ({ context }, output) => context && output.context.push(context)),
    ...callback("dispose", () => {}),
    event: async ({ event }) => {
      const failed = event.properties?.part?.state?.status === "error";
      ask(failed ? "tool.error" : event.type, "event", { event });
    },
  };
};
