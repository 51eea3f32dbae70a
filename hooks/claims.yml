# Written by git nova-kit, which overwrites edits. Delete this line to make the file yours.
name: claims
on:
  pull_request:
    types: [opened, edited, reopened, synchronize]
permissions:
  contents: read
  pull-requests: write
env:
  # Where git-nova is built from: a git URL, and a full commit id or a tag.
  NOVA_URL: "URL"
  NOVA_REV: "REV"
  # "true" requires a claim in each document, and fails the job for any finding.
  STRICT: "false"
jobs:
  claims:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # A citation may name any earlier commit.
          fetch-depth: 0
      - name: Require a source of git-nova
        if: env.NOVA_URL == '' || env.NOVA_REV == ''
        run: echo '::error::Set the repository variables NOVA_URL and NOVA_REV, or run git nova-kit init with --tool-source' && exit 1
      # BUILD STEPS
      - name: Check the documents and the description
        run: |
          # The description is data: it goes from the event file to stdin, and never into a script.
          output=$RUNNER_TEMP/claims-output
          jq -r '.pull_request.body // ""' "$GITHUB_EVENT_PATH" >"$RUNNER_TEMP/description"
          status=0
          git nova-check claims --rev HEAD --github --require-markers="$STRICT" >"$output" 2>&1 || status=$?
          echo 'Pull request description:' >>"$output"
          git nova-check claims --rev HEAD - <"$RUNNER_TEMP/description" >>"$output" 2>&1 || status=$?
          # The runner reads ##[ anywhere in a line as a command, and a citation may contain it.
          sed 's/##\[/## [/g' "$output"
          # Indentation makes the output a code block. A comment may have 65,536 characters.
          {
            printf '<!-- nova-claims -->\n### Claims\n\n'
            grep -Ev '^(::|CLAIM (OK|SEARCH-CLEAN) )' "$output" | sed 's/^/    /' | awk '(size += length + 1) < 60000'
          } >"$RUNNER_TEMP/claims-report"
          cat "$RUNNER_TEMP/claims-report" >>"$GITHUB_STEP_SUMMARY"
          if [ "$STRICT" = true ]; then exit "$status"; fi
      - name: Update the comment
        if: ${{ !cancelled() }}
        # The token of a pull request from a fork is read-only.
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          issues=repos/$GITHUB_REPOSITORY/issues
          ids=$(gh api --paginate "$issues/$NUMBER/comments" --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- nova-claims -->"))) | .id')
          if [ -n "$ids" ]; then
            gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" -F "body=@$RUNNER_TEMP/claims-report"
          else
            gh api --silent "$issues/$NUMBER/comments" -F "body=@$RUNNER_TEMP/claims-report"
          fi
