git init -q -b main repository
cd repository
git commit -q --allow-empty -m Start
git tag original
mkdir ../shared
git config --file ../global core.hooksPath "$PWD/../shared"
git config --file ../global include.path "$GIT_CONFIG_GLOBAL"
export GIT_CONFIG_GLOBAL=$PWD/../global
git nova-kit init --profile self
test -z "$(ls ../shared)"
assert_hooks_run
git config hook.git-nova-pre-commit.enabled false
assert_exit 1 'DOCTOR FAIL .*pre-commit' git nova-kit doctor
git config --unset hook.git-nova-pre-commit.enabled
git config hook.git-nova-pre-commit.command "'/old directory/git-nova-check' gate || exit"
assert_exit 1 'its program /old directory/git-nova-check is missing' git nova-kit doctor
git nova-kit doctor --fix
assert_kit_lifecycle

# A gate that the user configured is not installed a second time.
git config --global --unset core.hooksPath
git config hook.mine.command 'git nova-check gate'
git config hook.mine.event pre-commit
git nova-kit init --profile self
test ! -e .git/hooks/pre-commit
assert_exit 0 'hook.mine' git nova-kit doctor
