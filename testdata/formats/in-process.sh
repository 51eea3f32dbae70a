git init -q -b main
commit_file .gitattributes '*.png filter=lfs'
commit_file a.md '[x](missing.md)'
git mv a.md b.md
assert_exit 0 'old=1' env PATH=/nonexistent "$(command -v git-nova-check)" gate
