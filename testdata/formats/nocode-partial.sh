git init -q -b main origin
cd origin
git config uploadpack.allowFilter true
commit_file .novaconfig '[nocode] allow = vendor'
commit_file a.txt a
commit_file notes/b.txt b
commit_file vendor/c.txt c
git clone -q --no-checkout --filter=blob:none "file://$PWD" ../clone
cd ../clone
git nova-check nocode --rev HEAD
test "$(git rev-list --objects --missing=print HEAD | grep '^?')" = "?$(git rev-parse HEAD:vendor/c.txt)"
