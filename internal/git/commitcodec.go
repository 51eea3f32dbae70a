package git

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const zoneLayout = "-0700"

// encodeCommit returns the content of a commit object. An empty signature is omitted.
// go-git's commit codec links OpenPGP and a text diff, whose initialization slows every run.
func encodeCommit(commit *Commit, signature string) []byte {
	data := fmt.Appendf(nil, "tree %s\n", commit.Tree)
	for _, parent := range commit.Parents {
		data = fmt.Appendf(data, "parent %s\n", parent)
	}
	data = fmt.Appendf(data, "author %s\ncommitter %s\n", commit.Author, commit.Committer)
	if signature != "" {
		data = fmt.Appendf(data, "%s%s\n", signatureHeader, strings.ReplaceAll(strings.TrimSuffix(signature, "\n"), "\n", "\n "))
	}
	return append(append(data, '\n'), commit.Message...)
}

// decodeCommit parses a commit object. Like git, it takes the tree from the first
// line, and the parents only from the lines directly after it.
func decodeCommit(data string, parseID func(string) (ID, bool)) (*Commit, error) {
	header, message, _ := strings.Cut(data, "\n\n")
	commit := &Commit{Message: message}
	lineIndex := 0
	for line := range strings.SplitSeq(header, "\n") {
		isValid := true
		switch key, value, _ := strings.Cut(line, " "); {
		case lineIndex == 0:
			commit.Tree, isValid = parseID(value)
			isValid = isValid && key == "tree"
		case key == "parent" && lineIndex == len(commit.Parents)+1:
			var parent ID
			parent, isValid = parseID(value)
			commit.Parents = append(commit.Parents, parent)
		case key == "author" && commit.Author == Person{}:
			commit.Author = decodePerson(value)
		case key == "committer" && commit.Committer == Person{}:
			commit.Committer = decodePerson(value)
		}
		if lineIndex++; !isValid {
			return nil, fmt.Errorf("invalid header line %.100q", line)
		}
	}
	return commit, nil
}

// decodePerson parses "NAME <EMAIL> SECONDS ZONE". A malformed part is left zero.
func decodePerson(text string) Person {
	name, rest, _ := strings.Cut(text, "<")
	email, timestamp, hasEmail := strings.Cut(rest, ">")
	if !hasEmail {
		return Person{}
	}
	person := Person{Name: strings.Trim(name, " "), Email: email}
	secondsText, zoneText, _ := strings.Cut(strings.TrimSpace(timestamp), " ")
	if seconds, err := strconv.ParseInt(secondsText, 10, 64); err == nil {
		zone, _ := strconv.Atoi(zoneText) // decimal digits for hours and minutes; UTC if malformed
		person.When = time.Unix(seconds, 0).In(time.FixedZone("", (zone/100*60+zone%100)*60))
	}
	return person
}
