package format

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// An Address is a resolved From, To or Cc value. The value is a list of tokens, each
// of which is a name, alias or group with optional remarks.
type Address struct {
	// Participants holds everyone whom the tokens select, without duplicates.
	Participants []*Participant
	// Direct holds the participants selected by name or alias, not through a group.
	Direct []*Participant
	// Unknown holds the tokens that match nothing in the roster.
	Unknown []string
	// Trimmed holds the tokens of which only a prefix matches.
	Trimmed    []string
	TokenCount int
	HasGroup   bool
}

// Names returns the names of a.Participants.
func (a *Address) Names() []string {
	names := make([]string, len(a.Participants))
	for i, participant := range a.Participants {
		names[i] = participant.Name
	}
	return names
}

// Includes reports whether the address selects participant.
func (a *Address) Includes(participant *Participant) bool {
	return slices.Contains(a.Participants, participant)
}

// NamesDirectly reports whether the address selects participant by name or alias.
func (a *Address) NamesDirectly(participant *Participant) bool {
	return slices.Contains(a.Direct, participant)
}

// FindSingleParticipant returns the participant of an address that consists of one
// name or alias, as From must. Otherwise it returns nil.
func (a *Address) FindSingleParticipant() *Participant {
	if a.TokenCount != 1 || a.HasGroup || len(a.Participants) != 1 {
		return nil
	}
	return a.Participants[0]
}

var emptyAddress = &Address{}

// ResolveAddress resolves a From, To or Cc value. Results are cached, since most
// notes repeat a few values, so callers must not modify them.
func (r *Roster) ResolveAddress(line string) *Address {
	if line == "" {
		return emptyAddress
	}
	if cached, ok := r.addressCache.Load(line); ok {
		return cached.(*Address)
	}
	address := &Address{}
	seen := map[*Participant]bool{}
	for _, token := range splitAddress(line) {
		if token = r.TrimAddressToken(token); token == "" {
			continue
		}
		address.TokenCount++
		match, found := r.matchToken(strings.ToLower(token))
		if !found {
			address.Unknown = append(address.Unknown, token)
		} else if !r.HasSpelling(token) {
			address.Trimmed = append(address.Trimmed, token)
		}
		if match.isGroup {
			address.HasGroup = true
		} else {
			address.Direct = append(address.Direct, match.Participants...)
		}
		for _, participant := range match.Participants {
			if !seen[participant] {
				seen[participant], address.Participants = true, append(address.Participants, participant)
			}
		}
	}
	r.addressCache.Store(strings.Clone(line), address)
	return address
}

var addressSeparators = []string{";", ",", "\u2014", "\u2013", " and ", " & "}

// splitAddress splits line at the separators that are outside parentheses.
func splitAddress(line string) (tokens []string) {
	depth, start := 0, 0
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '(':
			depth++
		case line[i] == ')':
			depth = max(depth-1, 0)
		case depth == 0:
			if index := slices.IndexFunc(addressSeparators, func(separator string) bool { return HasPrefixFold(line[i:], separator) }); index >= 0 {
				tokens, start = append(tokens, line[start:i]), i+len(addressSeparators[index])
				i = start - 1
			}
		}
	}
	return append(tokens, line[start:])
}

// TrimAddressToken removes the words and remarks around a name: "and for Bo (at home)".
// It keeps those that are part of a spelling in the roster, such as "Bo (reviewer)".
func (r *Roster) TrimAddressToken(token string) string {
	token = strings.TrimSpace(token)
	for _, word := range []string{"and ", "for "} {
		if HasPrefixFold(token, word) && !r.HasSpelling(r.trimRemarks(token)) {
			token = strings.TrimSpace(token[len(word):])
		}
	}
	return r.trimRemarks(token)
}

// HasSpelling reports whether text is a name, alias or group, ignoring case.
func (r *Roster) HasSpelling(text string) bool {
	// The length test keeps trimRemarks linear. Lower-casing shrinks a rune by less than UTFMax times.
	if len(text) > utf8.UTFMax*r.maxSpellingBytes {
		return false
	}
	_, found := r.Addressees[strings.ToLower(text)]
	return found
}

// trimRemarks removes trailing remarks in parentheses until token is a spelling in the roster.
func (r *Roster) trimRemarks(token string) string {
	for strings.HasSuffix(token, ")") && strings.Contains(token, "(") && !r.HasSpelling(token) {
		token, _, _ = strings.CutLast(token, "(")
		token = strings.TrimSpace(token)
	}
	return token
}

// matchToken resolves a lower-case token by its longest known prefix. It fails if a
// second name follows, since the separator between them was probably forgotten.
func (r *Roster) matchToken(token string) (addressee, bool) {
	match, rest, found := r.cutLeadingName(token)
	if _, _, hasSecondName := r.cutLeadingName(rest); !found || hasSecondName {
		return addressee{}, false
	}
	return match, true
}

// cutLeadingName matches the longest spelling that consists of the first words of token.
func (r *Roster) cutLeadingName(token string) (match addressee, rest string, found bool) {
	for end := min(len(token), r.maxSpellingBytes); end > 0; end-- {
		if end < len(token) && token[end] != ' ' {
			continue
		}
		if match, found := r.Addressees[token[:end]]; found {
			return match, strings.TrimSpace(token[end:]), true
		}
	}
	return addressee{}, "", false
}

func containsAll(set, subset []*Participant) bool {
	return !slices.ContainsFunc(subset, func(participant *Participant) bool { return !slices.Contains(set, participant) })
}
