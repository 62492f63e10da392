// node --test repeats.test.mts
import assert from "node:assert"
import { test } from "node:test"
import { testing } from "./.crosshook/crosshook.mjs"
import { stuckOn } from "./repeats.mts"

test("an edit starts the count anew", async () => {
  const { state_dir } = testing.stop()
  const done = { state_dir, event: "post_tool" } as const
  await stuckOn(testing.shell("make", done))
  await stuckOn(testing.shell("make", done))
  assert.equal(await stuckOn(testing.shell("make", { state_dir })), "make")
  await stuckOn(testing.write("Makefile", "", done))
  assert.equal(await stuckOn(testing.shell("make", { state_dir })), null)
})
