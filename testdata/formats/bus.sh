git init -q -b main --bare $init_options bus.git
git --git-dir bus.git config uploadpack.allowFilter true
git nova-kit init --root bus.git --profile remote --guard bus --branch main
git init -q -b main bo
git -C bo remote add -t main origin "$PWD/bus.git"
git nova-bus init --bus bo Ada=ada@example.com Bo=bo@example.com
git nova-bus join --bus bo --as Bo
send_from_bo() { git nova-bus send --bus ../bo --to Ada --subject "$1" -m "Body of $1"; }
(cd bo; send_from_bo First)
git clone -q $clone_options "file://$PWD/bus.git" ada
cd ada
eval "$configure"

git nova-bus join --as Ada
assert_exit 0 'Body of First' git nova-bus inbox --bodies --advance --carry-history
# After a plain fetch, a partial clone has the commit without its files.
send_from_bo Second
git fetch -q
git nova-bus send --to Bo --subject Reply -m Text
assert_exit 0 'Body of Second' git nova-bus inbox --bodies
send_from_bo Third
git fetch -q
send_from_bo Fourth
git nova-bus sync
assert_exit 0 'Body of Fourth' git nova-bus inbox --bodies
git nova-bus check --full --rev HEAD
test -z "$(git status --porcelain)"
test "$(git rev-parse HEAD)" = "$(git --git-dir ../bus.git rev-parse main)"
git fsck --no-dangling

assert_exit 1 'from-ada/bad.md' sh -c 'echo "No header." >from-ada/bad.md; git add from-ada; git commit -qm Invalid; git push -q origin main'
