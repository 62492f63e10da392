const ENTRIES = { /* entries */ }

const SHELL = process.platform === "win32" ? ["powershell.exe", "-NoProfile", "-Command"] : ["/bin/sh", "-c"]
const NO_REPLY = { deny: "crosshook: the hooks gave no reply, so this is blocked. A person can @ADVICE@" }
const NO_OUTPUT = { output: "crosshook withheld this output, because the hook that hides secrets gave no reply." }

async function launch(entry, payload) {
  const { spawn } = await import("node:child_process")
  const text = JSON.stringify({ ...payload, from_@AGENT@: true })
  return new Promise((resolve, reject) => {
    const child = spawn(SHELL[0], [...SHELL.slice(1), entry.command], {
      cwd: payload.directory,
      env: { ...process.env, PWD: payload.directory },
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
    child.stdin.end(text)
  })
}

// The launcher's reply to one event. It never throws: at a gate, a failure is a deny.
async function consult(native, payload) {
  const entry = ENTRIES[native]
  if (!entry) return {}
  try {
    return JSON.parse((await launch(entry, payload)).trim() || "{}")
  } catch {
    return withoutReply(native)
  }
}

function withoutReply(native) {
  return ENTRIES[native].shut ? NO_REPLY : ENTRIES[native].withholds ? NO_OUTPUT : {}
}
