"""`crosshook run`.

layout       what can be written and read, from the policy and from what `logins`, `ssh` and `run_later` find
accepting    a person's consent to a repo's `writable`
stand_ins    holds the place of a protected file that does not exist
bubblewrap   the layout as a command line
supervising  starts that, hands on signals, and has `covers` mend a mount that was lost
"""
