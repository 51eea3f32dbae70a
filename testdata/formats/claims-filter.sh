git init -q -b main
git config filter.encode.clean base64
git config filter.encode.smudge 'echo %f >>.git/smudged; base64 -d'
commit_file .gitattributes 'secret/** filter=encode'
commit_file secret/uncited.txt 'not cited'
commit_file secret/limit.txt 'maxRetryCount = 3'
revision=$(git rev-parse --short HEAD)
commit_file plan.md "**Evidence:** \`secret/limit.txt:1\` — \`maxRetryCount = 3\`

**Evidence:** \`secret/limit.txt:1@$revision\` — \`maxRetryCount = 3\`

**Evidence:** \`grep -n maxRetryCount secret/limit.txt\` → 1 results"
git nova-check claims --staged plan.md
git nova-check claims --rev HEAD plan.md
git nova-check claims --worktree plan.md
assert_exit 1 '^0$' grep -c uncited .git/smudged

commit_file absent.md '**Evidence:** `grep -rn maxRetryCount secret` → 0 results'
assert_exit 1 'COUNT-MISMATCH' git nova-check claims --rev HEAD absent.md
git config --remove-section filter.encode
assert_exit 2 'its filter "encode" is not configured' git nova-check claims --rev HEAD plan.md
