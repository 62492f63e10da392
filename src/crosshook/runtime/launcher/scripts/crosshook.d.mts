/* eslint-disable */
// Written by `crosshook sync`. The records come from the same source as Python's.

/* records */

export interface More {
  /** Text for the model. */
  context?: string
  /** For the log. */
  evidence?: Record<string, unknown>
}

export interface Rewrite extends More {
  reason?: string
  command?: string
  content?: string
  path?: string
  output?: string
  updated_input?: Record<string, unknown> | string
}

export class Decision {
  private constructor()
  private readonly brand: unknown
  readonly outcome: Outcome
  readonly reason?: string
  readonly context?: string
  readonly command?: string
  readonly content?: string
  readonly path?: string
  readonly output?: string
  static allow(reason?: string, more?: More): Decision
  static deny(reason: string, more?: More): Decision
  static ask(reason: string, more?: More): Decision
  static escalate(reason: string, more?: More): Decision
  static warn(reason?: string, more?: More): Decision
  static approve(reason?: string, more?: More): Decision
  static vouch(reason?: string, more?: More): Decision
  static rewrite(changes: Rewrite): Decision
  static transform(changes: Rewrite): Decision
}

export type Handler = (event: Event) => Decision | null | void | Promise<Decision | null | void>

export interface Options {
  /** Lets a deny at stop send the agent back more than once in a turn. */
  repeat_at_stop?: boolean
}

/** Answers one call with `handler`, then exits. */
export function run(handler: Handler, options?: Options): Promise<never>
/** What `run` would answer, for a unit test. The handler's own exception is thrown. */
export function decide(handler: Handler, event: Event, options?: Options): Promise<Decision>

export const testing: {
  shell(command: string, fields?: Partial<Event>): Event
  write(path: string, content: string, fields?: Partial<Event>): Event
  edit(path: string, old: string, content: string, fields?: Partial<Event>): Event
  read(path: string, fields?: Partial<Event>): Event
  fetch(url: string, fields?: Partial<Event>): Event
  mcp(server: string, tool: string, input?: Record<string, unknown>, fields?: Partial<Event>): Event
  prompt(text: string, fields?: Partial<Event>): Event
  stop(fields?: Partial<Event>): Event
}
