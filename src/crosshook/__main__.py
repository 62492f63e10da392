from crosshook.cli.main import script

script()
