package policy

import (
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git/config"
)

// CanWriteLane reports whether email belongs to the owner of lane or to a keeper.
func (p *AccessPolicy) CanWriteLane(email, lane string) bool {
	return hasEmail(p.Roster.LaneOwners[lane], email) || p.isKeeper(email)
}

// CanEditPolicy reports whether email belongs to a keeper or, on a bus without
// keepers, to a sender. If an invalid roster leaves no senders either, anyone may
// repair it.
func (p *AccessPolicy) CanEditPolicy(email string) bool {
	return p.isKeeper(email) || p.Keepers == nil && (p.isSender(email) || len(p.Roster.LaneOwners) == 0)
}

// CanRedact reports whether email belongs to a keeper who is neither the sender of
// note nor the owner of its lane.
func (p *AccessPolicy) CanRedact(email string, note *format.Note) bool {
	owner, sender := p.Roster.LaneOwners[format.LaneOf(note.Path)], p.Roster.ResolveAddress(note.From).FindSingleParticipant()
	return p.isKeeper(email) && !hasEmail(owner, email) && !hasEmail(sender, email)
}

// FormatAccountKey returns the key of the server's git config that maps account to emails.
func FormatAccountKey(account string) string { return "nova.account." + account + ".email" }

// ResolveAccountEmails returns the author emails that a server account may push: those
// in serverConfig, or else that of the sender or keeper whom account names.
func (p *AccessPolicy) ResolveAccountEmails(account string, serverConfig config.Config) []string {
	if emails := serverConfig.GetAll(FormatAccountKey(account)); emails != nil {
		return emails
	}
	if p.isKeeper(account) || p.isSender(account) {
		return []string{account}
	}
	for _, participant := range []*format.Participant{p.Roster.FindParticipant(account), p.Roster.LaneOwners[format.LanePrefix+strings.ToLower(account)]} {
		if participant != nil && participant.Lane != "" {
			return []string{participant.GitEmail}
		}
	}
	return nil
}

// ContainsEmail reports whether emails contains email, ignoring case.
func ContainsEmail(emails []string, email string) bool {
	return slices.ContainsFunc(emails, func(candidate string) bool { return isSameEmail(candidate, email) })
}

func (p *AccessPolicy) isKeeper(email string) bool { return ContainsEmail(p.Keepers, email) }

func (p *AccessPolicy) isSender(email string) bool {
	return slices.ContainsFunc(p.Roster.Participants, func(participant format.Participant) bool {
		return participant.Lane != "" && hasEmail(&participant, email)
	})
}

func hasEmail(participant *format.Participant, email string) bool {
	return participant != nil && isSameEmail(participant.GitEmail, email)
}

// isSameEmail ignores case as allowed_signers does. EqualFold would also match ſ with s,
// and so accept an author whom a negated pattern in that file excludes.
func isSameEmail(a, b string) bool {
	a, b = strings.ToLower(strings.TrimSpace(a)), strings.ToLower(strings.TrimSpace(b))
	return a == b
}
