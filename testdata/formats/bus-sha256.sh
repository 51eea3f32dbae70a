remedy='git init --bare --object-format=sha1'
git init -q -b main --bare --object-format=sha256 bus.git
git init -q -b main --object-format=sha256 sha256
assert_exit 2 "$remedy" git nova-bus init --bus sha256 Ada=ada@example.com
assert_exit 2 "$remedy" git nova-kit init --root bus.git --profile remote --guard bus --branch main

git init -q -b main sha1
git -C sha1 remote add -t main origin "$PWD/bus.git"
assert_exit 1 "$remedy" sh -c '! git nova-bus init --bus sha1 Ada=ada@example.com && exit 1'
(cd sha256; commit_file a.md '# A'; git push -q ../bus.git main)
assert_exit 1 "$remedy" sh -c '! git nova-bus init --bus sha1 Ada=ada@example.com && exit 1'

echo '{}' >sha256/participants.json
assert_exit 2 "$remedy" git nova-bus sync --bus sha256 --remote origin --branch main
