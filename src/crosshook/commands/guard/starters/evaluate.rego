# METADATA
# scope: package
# custom:
#   entrypoint: true
package cupcake.system

import rego.v1

# cupcake asks this one rule, which gathers the verdicts of every policy.
evaluate := {
	"halts": verdicts("halt"),
	"denials": verdicts("deny"),
	"blocks": verdicts("block"),
	"asks": verdicts("ask"),
	"modifications": verdicts("modify"),
	"add_context": verdicts("add_context"),
}

verdicts(verb) := [verdict |
	walk(data.cupcake.policies, [route, found])
	route[count(route) - 1] == verb
	some verdict in found
]
