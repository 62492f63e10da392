# A starter overlay for tirith, written by `crosshook guard init`. It is yours to edit, but keep the canary.
custom_rules:
  - id: crosshook_canary
    title: "The canary that crosshook guard health tries"
    pattern: 'crosshook-guard-canary\.invalid'
    context: [exec]
    severity: CRITICAL
  - id: paste_site_upload
    title: "Upload to a public paste or file-drop site"
    pattern: '\bcurl\b[^|;&]*\s(-T|-F|--upload-file|--form|--data-binary)\b[^|;&]*\b(transfer\.sh|0x0\.st|file\.io|pastebin\.com)\b'
    context: [exec]
    severity: HIGH
