import { readFile, writeFile } from "node:fs/promises"
import { join } from "node:path"
import type { Event } from "./.crosshook/crosshook.mjs"

/** The command, if it is about to run a third time in a row. */
export async function stuckOn(event: Event): Promise<string | null> {
  const file = join(event.state_dir, "last.json")
  const last: string[] = JSON.parse(await readFile(file, "utf8").catch(() => "[]"))
  if (event.event === "pre_tool") {
    return last.length >= 2 && last[0] === event.command ? event.command : null
  }
  const same = last.filter((command) => command === event.command)
  const isAnEdit = event.command === null
  await writeFile(file, JSON.stringify(isAnEdit ? [] : [...same, event.command]))
  return null
}
