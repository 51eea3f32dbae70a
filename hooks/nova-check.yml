# Written by git nova-kit, which overwrites edits. Delete this line to make the file yours.
name: nova-check
on: [push, pull_request]
permissions:
  contents: read
env:
  # Where git-nova is built from: a git URL, and a full commit id or a tag.
  NOVA_URL: "URL"
  NOVA_REV: "REV"
jobs:
  gate:
    if: github.event_name == 'pull_request' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Build git nova-check
        run: |
          git init -q "$RUNNER_TEMP/git-nova"
          cd "$RUNNER_TEMP/git-nova"
          git fetch -q --depth 1 -- "$NOVA_URL" "$NOVA_REV"
          git checkout -q FETCH_HEAD
          go build -o "$RUNNER_TEMP/bin/" ./cmd/git-nova-check
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - name: Check the change
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        run: |
          # The base's .novaconfig applies. A first push has no base, and the base of the
          # change that adds this file does not allow it, so both check the whole commit.
          if [ -n "${BASE//0/}" ]; then
            git fetch -q --depth 1 origin "$BASE"
            if git cat-file -e "$BASE:.github/workflows/nova-check.yml" 2>/dev/null; then
              set -- --since "$BASE"
            fi
          fi
          git nova-check gate --rev HEAD --github "$@"
