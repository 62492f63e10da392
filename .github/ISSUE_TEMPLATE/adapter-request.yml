name: Adapter request
description: Ask for an agent, or an event, that crosshook does not wire.
title: "adapter: AGENT"
labels: [adapter]
body:
  - type: input
    id: agent
    attributes:
      label: Agent and version
    validations:
      required: true
  - type: input
    id: docs
    attributes:
      label: Link to its hook docs or source
    validations:
      required: true
  - type: textarea
    id: config
    attributes:
      label: A hook config that works, and how the hook denies a call
  - type: textarea
    id: payload
    attributes:
      label: A payload that it sends
      description: Take out paths, prompts and keys first.
      render: json
  - type: dropdown
    id: scriptable
    attributes:
      label: Does it run headless on a model URL of one's own, with no login?
      description: If so, its grades can be measured.
      options: ["I don't know", "Yes", "No"]
