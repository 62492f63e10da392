# METADATA
# scope: package
# title: Starter policies from crosshook guard init
# custom:
#   routing:
#     required_events: ["PreToolUse"]
#     required_tools: ["Bash", "Write", "Edit", "WebFetch"]
package cupcake.policies.crosshook

import rego.v1

# These are yours to edit, but keep the canary. Calls from every agent arrive under Claude Code's tool names.
# cupcake runs them as WebAssembly, and supplies none of the built-ins that opa leaves to the host, such as sprintf.

deny contains verdict("CROSSHOOK-CANARY", "the canary that crosshook guard health tries") if {
	input.tool_name == "Bash"
	contains(input.tool_input.command, "crosshook-guard-canary.invalid")
}

deny contains verdict("CROSSHOOK-SANDBOX", "it turns the sandbox off") if {
	input.tool_input.dangerouslyDisableSandbox == true
}

deny contains verdict("CROSSHOOK-METADATA", "it asks a cloud's metadata service") if {
	input.tool_name == "WebFetch"
	some host in [`169\.254\.169\.254`, `\[fd00:ec2::254\]`, `metadata\.google\.internal`]
	regex.match(concat("", [`^(https?://)?([^/?#]*@)?`, host, `\.?([:/?#]|$)`]), lower(input.tool_input.url))
}

deny contains verdict("CROSSHOOK-CONFIG", "it changes the guard's own settings") if {
	writes_to(`/((\.|\.config/)(crosshook|cupcake|tirith)/|crosshook(\.local)?\.toml$|\.crosshook-pause$)`)
}

ask contains object.union(verdict("CROSSHOOK-CI", "it changes CI or a git hook"), {"question": "Allow this change?"}) if {
	writes_to(`/(\.github/workflows/|\.git/hooks/|\.gitlab-ci\.yml$)`)
}

# cupcake adds resolved_file_path, with links followed. macOS and Windows ignore case, so patterns are in lower case.
writes_to(pattern) if {
	input.tool_name in {"Write", "Edit"}
	some path in [input.tool_input.file_path, object.get(input, "resolved_file_path", "")]
	regex.match(pattern, lower(replace(path, `\`, "/")))
}

verdict(id, reason) := {"rule_id": id, "reason": reason, "severity": "HIGH"}
