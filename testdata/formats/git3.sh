export GIT_DEFAULT_HASH=sha256 GIT_DEFAULT_REF_FORMAT=reftable
mkdir bin
printf '#!/bin/sh\nexec "%s" -c safe.bareRepository=explicit "$@"\n' "$(command -v git)" >bin/git
chmod +x bin/git
PATH=$PWD/bin:$PATH
git-nova-bus quickstart --dir demo
git-nova-kit doctor --root demo/bus.git
