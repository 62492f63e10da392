// Runs a policy that opa has compiled, on the input from stdin, with the host that cupcake 0.5.2 gives it.
import { readFileSync } from "node:fs";

const memory = new WebAssembly.Memory({ initial: 5, maximum: 160 });
const env = { memory, opa_println() {}, opa_abort() {} };
// cupcake supplies none of the built-ins that opa leaves to the host, so a rule that calls one never matches.
for (const arity of [0, 1, 2, 3, 4]) env[`opa_builtin${arity}`] = () => 0;

const { exports: policy } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(process.argv[2])), { env });
const input = readFileSync(0);
const at = policy.opa_malloc(input.length);
new Uint8Array(memory.buffer).set(input, at);
const start = policy.opa_eval(0, 0, 0, at, input.length, policy.opa_heap_ptr_get(), 0);
const bytes = new Uint8Array(memory.buffer);
process.stdout.write(bytes.subarray(start, bytes.indexOf(0, start)));
