name: Evidence report
description: Send in what an agent did on your machine.
title: "evidence: AGENT VERSION"
labels: [evidence]
body:
  - type: textarea
    id: report
    attributes:
      label: Report
      description: >-
        The output of `crosshook witness AGENT --report --reporter @you`.
        For an agent that cannot be scripted, that of `crosshook capture report`.
      render: json
    validations:
      required: true
  - type: input
    id: install
    attributes:
      label: How the agent was installed
      placeholder: npm, Homebrew, the vendor's installer
  - type: textarea
    id: notes
    attributes:
      label: Anything unusual
      description: Managed settings, a preview build, a trial that was inconclusive.
