git init -q -b main $init_options source
(cd source; commit_file a/a.md '# A'; commit_file b/b.md '# Harbour tides'; commit_file b/c.md '[b](b.md)'; git tag -a -m first first)
git init -q -b main --bare $init_options remote.git
git --git-dir remote.git config uploadpack.allowFilter true
git -C source push -q ../remote.git main first
git nova-kit init --root remote.git --profile remote --guard self --branch main
git clone -q $clone_options "file://$PWD/remote.git" clone
cd clone
eval "$configure"

git nova-kit init --profile self
git nova-kit doctor
commit_file a/good.md '[b](../b/b.md#harbour-tides)'
assert_exit 1 'LINKS FAIL a/bad.md:1' commit_file a/bad.md '[b](../b/b.md#absent)'
git rm -qf a/bad.md
for revision in HEAD first 'main@{1}' 'origin/main~1' "$(git rev-parse HEAD)" "$(git rev-parse --short HEAD)"; do
	assert_exit 0 "commit:$(git rev-parse --short=12 "$revision^{commit}")" git nova-check gate --rev "$revision"
done
assert_exit 0 'b/b.md' git nova-memory search --channels bm25 --k 3 --root . --rev HEAD 'harbour tides'

git push -q origin main
commit_file a/bad.md '[x](missing.md)' --no-verify
# A ref that is named like the abbreviated commit must not be checked in its place.
[ "$(git rev-parse --show-object-format)" = sha1 ] || git push -q origin "HEAD~1:refs/tags/$(git rev-parse HEAD | cut -c1-40)"
assert_exit 1 'LINKS FAIL a/bad.md:1' git push -q origin main

git nova-bus init --project Ada=ada@example.com Bo=bo@example.com
git nova-bus send --as Ada --to Bo --subject Local -m Text
assert_exit 0 Local git nova-bus inbox --as Bo
