// Starts code-server on this folder, sends one prompt to its chat, and prints what the chat then shows.
// Arguments: the run's choices as JSON, then the command that starts code-server.
import { spawn } from "node:child_process"
import { realpathSync } from "node:fs"
import { createRequire } from "node:module"
import { setTimeout as sleep } from "node:timers/promises"

const [choices, program, ...flags] = process.argv.slice(2)
const { browser: executablePath, model, prompt, approve } = JSON.parse(choices)
const { chromium } = createRequire(realpathSync(program))("playwright-core")

const server = spawn(program, flags, { stdio: ["ignore", "pipe", "inherit"] })
const listening = new Promise((resolve, reject) => {
  server.stdout.on("data", (text) => /http:\/\/127[\d.:]+/.exec(text)?.forEach(resolve))
  server.on("exit", () => reject(new Error("code-server ended")))
})
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] })
const page = await browser.newPage({ viewport: { width: 1100, height: 800 }, reducedMotion: "reduce" })
page.setDefaultTimeout(35_000)
const chat = page.locator(".part.auxiliarybar")
const shown = async () => (await chat.innerText()).replace(/\s+/g, " ")
const button = (label) => chat.locator(".monaco-button:visible", { hasText: label }).first()

// The bundled extension stays off until the list of models has been opened.
async function chooseModel() {
  const chosen = chat.getByText(model, { exact: true })
  const picker = chat.getByText("Auto", { exact: true })
  await chosen.or(picker).first().waitFor()
  if (await chosen.count()) return
  await picker.click()
  await page.getByText("Manage Models...").click()
  await chosen.waitFor()
  await page.locator(".monaco-modal-editor-block .codicon-close").first().click()
}

// Now and then the window opens with a chat that never gets its model.
async function openChat(address, attempts) {
  try {
    await page.goto(`${address}/?folder=${encodeURIComponent(process.cwd())}`)
    await chooseModel()
    await chat.locator(".interactive-input-editor .monaco-editor").click()
  } catch (error) {
    console.log("the chat did not open:", error.message, await shown().catch(() => ""))
    if (attempts === 1) throw error
    await openChat(address, attempts - 1)
  }
}

// A question that a hook raised is refused, as it is where nobody is there to ask.
async function answerUntilDone() {
  const ended = chat.locator(".interactive-response:not(.chat-response-loading)")
  for (let quiet = 0; quiet < 3; await sleep(250)) {
    // These are held before the question is read, so that a click cannot land on the next question's button.
    const [[asking], [skip]] = [await button(/^Allow/).elementHandles(), await button(/^Skip/).elementHandles()]
    quiet = !asking && (await ended.count()) ? quiet + 1 : 0
    if (!asking) continue
    const question = (await shown()).split("confirmation pending").pop()
    console.log("asked:", question)
    await (approve && !/\bhook\b/i.test(question) ? asking : skip)?.click({ timeout: 3000 }).catch(() => {})
  }
}

try {
  await openChat(await listening, 3)
  await page.keyboard.insertText(prompt)
  console.log("typed:", await shown())
  await page.keyboard.press("Enter")
  await answerUntilDone()
} finally {
  console.log(await shown())
}
process.exit(0)
