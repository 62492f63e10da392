# Ships this user's audit logs with Vector (vector.dev), line by line. It needs no crosshook on the machine.
#
#     mkdir -p ~/.local/state/vector && CROSSHOOK_LOGS=/mnt/team/logs vector --config vector.yaml
#
# crosshook's tests run rclone, and have not run this file: check it with `vector validate`.
data_dir: ${HOME}/.local/state/vector

sources:
  audit:
    type: file
    # Only the logs. The folders beside them hold copies of source files and secrets.
    include: ["${HOME}/.local/state/crosshook/*/log/audit-*.jsonl"]
    read_from: beginning
    oldest_first: true
    max_line_bytes: 16777216  # a longer line would be dropped

sinks:
  # Any sink will do that keeps each line as it is, such as aws_s3 with the same codec.
  gathered:
    type: file
    inputs: [audit]
    path: "${CROSSHOOK_LOGS}/{{ host }}/${USER}-%Y-%m-%d.jsonl"
    encoding:
      codec: text
    acknowledgements:
      enabled: true
