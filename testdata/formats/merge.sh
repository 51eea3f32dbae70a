git init -q -b main
commit_file shared.md '# Shared'
git branch topic
commit_file old.md '[x](removed.md)'
git branch first
commit_file shared.md '# Main'
git branch second
commit_file link.md '[x](topic.md) [y](target.md)'
commit_file target.md '# Target'
git switch -q topic
git nova-kit init --profile self
commit_file topic.md '# Topic'
git merge -q --no-edit first

# After a conflict, the gate runs in git commit. Only the resolution's finding is new.
commit_file shared.md '# Topic'
assert_exit 1 CONFLICT git merge second
assert_exit 1 'findings=1' commit_file shared.md '[x](removed.md)'
commit_file shared.md '# Both'

# A link that only the combination breaks is new.
git merge -q --no-edit main
git switch -q -c links
commit_file new.md '[x](shared.md)'
git switch -q topic
git rm -q shared.md
git commit -qm 'Remove shared.md'
assert_exit 1 'LINKS FAIL new.md:1' git merge -q --no-edit links
