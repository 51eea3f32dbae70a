git init -q -b main
commit_file old.md "$(seq 100; echo '[x](missing.md)')"
git mv old.md renamed.md
assert_exit 0 'old=1' git nova-check gate
seq 1000 1010 >>renamed.md
git add .
assert_exit 0 'old=1' git nova-check gate
assert_exit 0 'old=1' git nova-check gate --worktree
cp renamed.md second-copy.md
git add .
assert_exit 1 'findings=1' git nova-check gate
git rm -qf renamed.md second-copy.md
{ seq 200 300; echo '[x](missing.md)'; } >unrelated.md
git add .
assert_exit 1 'LINKS FAIL unrelated.md:102' git nova-check gate
