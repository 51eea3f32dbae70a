git init -q -b main
git config filter.encode.clean base64
git config filter.encode.smudge 'base64 -d'
echo '*.md filter=encode' >.gitattributes
echo '[x](missing.md)' >bad.md
git add bad.md
assert_exit 1 'LINKS FAIL bad.md:1' git nova-check gate
git add .gitattributes
commit_file target.md '# Tides'
commit_file good.md '[x](target.md#tides)'
assert_exit 0 'old=1' git nova-check gate
assert_exit 1 'findings=1' git nova-check gate --rev HEAD

# The attributes of the commit apply, and not those of the working tree.
: >.gitattributes
assert_exit 1 'LINKS FAIL bad.md:1' git nova-check gate --rev HEAD
git checkout -q .gitattributes

git config filter.encode.smudge false
assert_exit 2 'its filter "encode" failed' git nova-check gate
git config filter.encode.smudge "printf '\\0GITCRYPT\\0'"
assert_exit 2 'git-crypt unlock' git nova-check gate
git config --remove-section filter.encode
assert_exit 2 'its filter "encode" is not configured' git nova-check gate
git clone -q --bare . bare.git
assert_exit 2 'is not configured' git --git-dir bare.git nova-check gate --rev HEAD
git --git-dir bare.git config filter.encode.smudge 'base64 -d'
assert_exit 1 'LINKS FAIL bad.md:1' git --git-dir bare.git nova-check gate --rev HEAD
