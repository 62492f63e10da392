from crosshook import Decision, run


def handler(event):
    if event.event == "pre_tool" and "AKIA" in (event.content or ""):
        return Decision.deny("no AWS keys in files")
    return Decision.allow()


run(handler)
