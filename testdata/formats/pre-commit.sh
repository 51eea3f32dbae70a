export PRE_COMMIT_HOME=$PWD/cache
git init -q -b main repository
cd repository
commit_file .pre-commit-config.yaml "$(printf 'repos:\n- repo: local\n  hooks: [{id: a, name: a, entry: "true", language: system}]')"
git tag original
pre-commit install
git nova-kit init --profile self
commit_kit_files
pre-commit install --overwrite
assert_hooks_run
assert_kit_lifecycle
