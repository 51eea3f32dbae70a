git init -q -b main
git lfs install --local --skip-repo
echo '*.md filter=lfs' >.gitattributes
echo '[x](missing.md)' >bad.md
git add .
assert_exit 1 'LINKS FAIL bad.md:1' git nova-check gate
echo '*.csv filter=lfs' >>.gitattributes
echo 'maxRetryCount,3' >limits.csv
echo '**Evidence:** `limits.csv:1` — `maxRetryCount,3`' >plan.md
git add .
git nova-check claims --staged plan.md
rm -r .git/lfs/objects
assert_exit 2 'git lfs pull' env GIT_LFS_SKIP_SMUDGE=1 git nova-check gate
