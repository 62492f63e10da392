import { Decision, run } from "./.crosshook/crosshook.mjs"
import { stuckOn } from "./repeats.mts"

await run(async (event) => {
  const command = await stuckOn(event)
  if (command) return Decision.deny(`You have just run \`${command}\` twice. Change something first.`)
})
