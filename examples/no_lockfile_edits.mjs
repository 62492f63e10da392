// crosshook install all "node no_lockfile_edits.mjs" --tools write edit
import { json } from "node:stream/consumers"

const event = await json(process.stdin)
const lockfile = event.paths.find((path) => path.endsWith("/package-lock.json"))
const answer = lockfile ? { outcome: "deny", reason: "let npm write the lockfile" } : { outcome: "allow" }
console.log(JSON.stringify(answer))
