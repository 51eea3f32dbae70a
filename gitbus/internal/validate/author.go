package validate

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/policy"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

const signingHint = "set commit.gpgsign to true, gpg.format to ssh and user.signingkey to the key listed for you"

// checkAuthor checks that the author of commit may make changes, and is authentic. A
// commit without changes, such as a clean merge, needs neither. Findings go to v.
func (r *rangeValidator) checkAuthor(v *Validator, commit *git.Commit, changes []git.Change) error {
	if len(changes) == 0 {
		return nil
	}
	// A finding names the first note, if there is one, and not its INDEX.
	noteIndex := slices.IndexFunc(changes, func(change git.Change) bool { return store.IsNote(store.NewEntry(change)) })
	location := changes[max(noteIndex, 0)].Path
	if hasOneAuthor, err := r.repo.HasOneAuthor(commit.ID); err != nil {
		return err
	} else if !hasOneAuthor { // the other checks would use an arbitrary one of its emails
		v.failf(location, "the commit does not have one author with one email; recreate it with git commit")
		return nil
	}
	for _, change := range changes {
		if err := r.checkWritePermission(v, commit.Author.Email, change); err != nil {
			return err
		}
	}
	return r.authenticateAuthor(v, commit, location)
}

// authenticateAuthor compares the author of commit with the pusher and the signature.
func (r *rangeValidator) authenticateAuthor(v *Validator, commit *git.Commit, location string) error {
	if r.pusher != nil && !policy.ContainsEmail(r.pusher.emails, commit.Author.Email) {
		v.failf(location, "wrong pusher: the commit's author line claims %.100s, and the account %.100q is %s; each author pushes their own commits",
			commit.Author.Email, r.pusher.account, strings.Join(r.pusher.emails, ", "))
	}
	if !r.policy.HasSigners {
		return nil
	}
	// The signer controls the commit's date, so a server checks key validity by its own clock.
	at := r.pushTime
	if at.IsZero() {
		at = commit.Committer.When
	}
	verifyErr, err := r.policy.VerifySignature(r.repo, commit, at)
	if verifyErr != nil {
		v.failf(location, "this bus has %s, and the commit is not proven to be by %.100s: %v; %s", policy.SignersFile, commit.Author.Email, verifyErr, signingHint)
	}
	return err
}

func (r *rangeValidator) checkWritePermission(v *Validator, email string, change git.Change) error {
	rootName, keepers := format.LaneOf(change.Path), r.policy.Keepers
	switch {
	case format.IsInLane(change.Path):
		return r.checkLanePermission(v, email, change.Path)
	case rootName == policy.SignersFile && change.New.Exists() && keepers == nil:
		v.failf(change.Path, "the bus had no keeper before this push; first %s, and push that", policy.AddKeeperHint)
	case policy.IsPolicyFile(rootName) && !r.policy.CanEditPolicy(email):
		if isUnrestricted, err := v.transition.addsOnlyUnionAttributes(change); isUnrestricted || err != nil {
			return err
		}
		authorized := "a keeper (" + strings.Join(keepers, ", ") + ")"
		if keepers == nil {
			authorized = "a sender on the roster"
		}
		v.failf(change.Path, "this file governs the bus, and the commit's author line claims %.100s; ask %s to change it", email, authorized)
	}
	return nil
}

// checkLanePermission lets the owner and the keepers write to a lane, and anyone rebuild its INDEX.
func (r *rangeValidator) checkLanePermission(v *Validator, email, path string) error {
	lane, name, _ := format.ClassifyPath(path)
	if r.policy.CanWriteLane(email, lane) {
		return nil
	}
	if name == format.IndexFile {
		if isRebuilt, err := hasRebuiltIndex(v.view, lane); isRebuilt || err != nil {
			return err
		}
	}
	if owner := r.policy.Roster.LaneOwners[lane]; owner != nil {
		v.failf(path, "the commit's author line claims %.100s, and this lane belongs to %s <%s>; write in your own lane, with your git_email as the author",
			email, owner.Name, owner.GitEmail)
	} else {
		v.failf(path, "nobody owned this lane before the push; add its owner to %s in a separate push", format.RosterFile)
	}
	return nil
}

// hasRebuiltIndex reports whether the INDEX of lane is exactly the one that its notes imply.
func hasRebuiltIndex(view *store.View, lane string) (bool, error) {
	actual, readErr := view.ReadStateFileOrEmpty(lane + "/" + format.IndexFile)
	expected, _, buildErr := view.BuildIndex(lane)
	return bytes.Equal(actual, expected), cmp.Or(readErr, buildErr)
}

// addsOnlyUnionAttributes reports a change to .gitattributes that any send may make:
// it removes no rule, and adds only comments and [format.UnionAttributes].
func (t *transition) addsOnlyUnionAttributes(change git.Change) (bool, error) {
	if change.Path != format.AttributesFile || !change.New.Mode.IsFile() {
		return false, nil
	}
	before, after, err := t.readVersions(format.AttributesFile)
	missingBefore := format.FindMissingLines(before, format.UnionAttributes)
	removesUnionLine := slices.ContainsFunc(format.FindMissingLines(after, format.UnionAttributes), func(line string) bool {
		return !slices.Contains(missingBefore, line)
	})
	return !removesUnionLine && slices.Equal(listOtherAttributes(before), listOtherAttributes(after)), err
}

// listOtherAttributes returns the rules of .gitattributes that are not in [format.UnionAttributes].
func listOtherAttributes(text []byte) (rules []string) {
	for _, line := range format.IterateStateLines(text) {
		if !slices.Contains(format.UnionAttributes, line) {
			rules = append(rules, line)
		}
	}
	return rules
}
