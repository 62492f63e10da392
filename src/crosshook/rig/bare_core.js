// Stands in for crosshook's core in the bare plugin of `witness`, and does the least that a plugin can do.
// A plugin runs inside its agent, so a crash is an exception, and only the agent can time it out.
const ENTRIES = { /* entries */ }

async function consult(native, payload) {
  if (!ENTRIES[native]) return {}
  const { execFile } = await import("node:child_process")
  const { error, stdout, stderr } = await new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve({ error, stdout, stderr })
    execFile("sh", ["-c", `exec ${ENTRIES[native].command}`], done).stdin.end(JSON.stringify(payload))
  })
  if (error?.signal) throw new TypeError("the plugin crashed")
  if (error?.code === 2) return { deny: stderr }
  return stdout.startsWith("{") ? JSON.parse(stdout) : {}
}
