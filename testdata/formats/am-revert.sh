git init -q -b main repository
cd repository
commit_file a.md '# A'
commit_file b.md '[a](a.md)'
commit_file bad.md '[x](missing.md)'
git format-patch -q -1 -o ../patches
git reset -q --hard HEAD~1
git nova-kit init --profile self
assert_exit 1 'LINKS FAIL bad.md:1' git am ../patches/*
git am --abort
echo '[x](missing.md)' >c.md
git add c.md
git commit -q --no-verify -m 'Add c.md' 2>../stderr
test ! -s ../stderr
assert_exit 0 'LINKS FAIL b.md:1' git revert --no-edit HEAD~2
