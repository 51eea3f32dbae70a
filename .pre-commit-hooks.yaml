- id: nova-check
  name: git nova-check gate
  description: Refuses a commit that adds code or breaks a link, as .novaconfig says.
  # Outside a commit and with nothing staged, as in CI, there is no change to check, so it checks HEAD.
  entry: sh -c 'if [ -z "$GIT_INDEX_FILE$*" ] && git diff --cached --quiet; then set -- --rev HEAD; fi; exec git-nova-check gate "$@"' sh
  language: golang
  pass_filenames: false
  always_run: true
- id: nova-bus
  name: git nova-bus check
  description: Refuses a commit that would damage a bus.
  entry: git-nova-bus check --staged
  language: golang
  pass_filenames: false
  always_run: true
