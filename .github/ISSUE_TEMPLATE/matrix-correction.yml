name: Matrix correction
description: A grade is higher or lower than what the agent does.
title: "matrix: AGENT at EVENT"
labels: [evidence]
body:
  - type: textarea
    id: cell
    attributes:
      label: The cell today
      description: The output of `crosshook matrix --evidence --agents AGENT --events EVENT`.
      render: text
    validations:
      required: true
  - type: textarea
    id: seen
    attributes:
      label: What the agent does, and in which version
    validations:
      required: true
  - type: dropdown
    id: basis
    attributes:
      label: Basis
      options: [live-run, vendor-source, vendor-docs, third-party]
    validations:
      required: true
  - type: textarea
    id: source
    attributes:
      label: Evidence
      description: A `crosshook witness` report, or a link with its date and the lines that matter.
    validations:
      required: true
