package claims

import (
	"iter"
	"strconv"
	"strings"
)

const (
	evidenceMarker = "**Evidence:**"
	momentMarker   = "**Binds at:**"
	digits         = "0123456789"
	// codeIndent is the indentation, within its container, that makes a line code.
	codeIndent = 4
	// maxListDepth is the nesting beyond which a list marker is text.
	maxListDepth = 100
	// maxQuoteLineCount bounds the work of comparing a quote with each position in a file.
	maxQuoteLineCount = 1000
)

// A lineCursor is a position in a document.
type lineCursor struct {
	unread string
	// lineNumber is the number of the last line that was read.
	lineNumber int
}

func (c *lineCursor) readLine() (line string) {
	line, c.unread, _ = strings.Cut(c.unread, "\n")
	c.lineNumber++
	return line
}

// A parser tracks as much block structure as it takes to recognize code. A Markdown
// library does not fit, because a claim is a source line, also within an HTML block.
type parser struct {
	lineCursor
	// listIndents holds the content indentation of each open list item.
	listIndents []int
	inParagraph bool
}

// Parse yields the claims of a document whose line endings are LF.
func Parse(document string) iter.Seq[Claim] {
	return func(yield func(Claim) bool) {
		if !strings.Contains(document, evidenceMarker) && !strings.Contains(document, momentMarker) {
			return
		}
		for p := (parser{lineCursor: lineCursor{unread: document}}); p.unread != ""; {
			if claim, found := p.readClaim(); found && !yield(claim) {
				return
			}
		}
	}
}

// readClaim reads at least one line.
func (p *parser) readClaim() (claim Claim, found bool) {
	text := p.readTextLine()
	if rest, isEvidence := strings.CutPrefix(text, evidenceMarker); isEvidence {
		return p.parseEvidence(strings.TrimSpace(rest)), true
	}
	rest, isMoment := strings.CutPrefix(text, momentMarker)
	if !isMoment {
		return claim, false
	}
	name := strings.Trim(strings.TrimSpace(rest), "`")
	return Claim{Kind: KindMoment, Line: p.lineNumber, Citation: name}, name != "" && name[0] != '-' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-") == ""
}

// cutIndent returns the column of the first non-blank character of text, which starts at column.
func cutIndent(text string, column int) (int, string) {
	for ; text != "" && (text[0] == ' ' || text[0] == '\t'); text = text[1:] {
		if column++; text[0] == '\t' {
			column = (column + codeIndent - 1) / codeIndent * codeIndent
		}
	}
	return column, text
}

// getListMarkerLength returns 0 if text does not start a list item.
func getListMarkerLength(text string) int {
	digitCount := len(text) - len(strings.TrimLeft(text, digits))
	punctuation := "-*+"
	if digitCount > 0 {
		punctuation = ".)"
	}
	if len(text) > digitCount+1 && strings.IndexByte(punctuation, text[digitCount]) >= 0 && strings.IndexByte(" \t", text[digitCount+1]) >= 0 {
		return digitCount + 1
	}
	return 0
}

// getOpeningFence returns the backticks or tildes that make text open a fenced block, or "".
func getOpeningFence(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	info := strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return text[:len(text)-len(info)]
}

func isClosingFence(text, fence string) bool {
	return strings.HasPrefix(text, fence) && strings.TrimSpace(strings.TrimLeft(text, fence[:1])) == ""
}

func (p *parser) getContainerIndent() int {
	if len(p.listIndents) == 0 {
		return 0
	}
	return p.listIndents[len(p.listIndents)-1]
}

// readTextLine reads a line and returns it without indentation and list markers. It
// returns "" for code, and skips the whole of a fenced block.
func (p *parser) readTextLine() string {
	column, text := cutIndent(p.readLine(), 0)
	if text = strings.TrimSpace(text); text == "" {
		p.inParagraph = false
		return ""
	}
	isLazyContinuation := p.inParagraph && getListMarkerLength(text) == 0 && getOpeningFence(text) == "" && text[0] != '#'
	for column < p.getContainerIndent() && !isLazyContinuation {
		p.listIndents = p.listIndents[:len(p.listIndents)-1]
	}
	if column >= p.getContainerIndent()+codeIndent && !p.inParagraph {
		return ""
	}
	for length := getListMarkerLength(text); length > 0 && len(p.listIndents) < maxListDepth; length = getListMarkerLength(text) {
		column, text = cutIndent(text[length:], column+length)
		p.listIndents = append(p.listIndents, column)
	}
	fence := getOpeningFence(text)
	if p.inParagraph = fence == "" && !strings.HasPrefix(text, "#"); fence == "" {
		return text
	}
	p.readFencedBlock(fence, column, p.getContainerIndent())
	return ""
}

// readFencedBlock reads the lines after an opening fence at fenceColumn. The block ends
// at its closing fence or, unclosed, before a line that is indented less than minColumn.
// It returns "" for an unclosed block.
func (p *parser) readFencedBlock(fence string, fenceColumn, minColumn int) string {
	for start := p.unread; p.unread != ""; {
		lineStart := p.lineCursor
		switch column, text := cutIndent(p.readLine(), 0); {
		case column < fenceColumn+codeIndent && isClosingFence(text, fence):
			return start[:len(start)-len(lineStart.unread)]
		case column < minColumn && text != "":
			p.lineCursor = lineStart
			return ""
		}
	}
	return ""
}

// readQuoteBlock returns the content of the closed fenced block that follows, or "".
func (p *parser) readQuoteBlock() string {
	for lookahead := p.lineCursor; lookahead.unread != ""; {
		column, text := cutIndent(lookahead.readLine(), 0)
		if fence := getOpeningFence(text); fence != "" {
			p.lineCursor, p.inParagraph = lookahead, false
			return p.readFencedBlock(fence, column, 0)
		} else if strings.TrimSpace(text) != "" {
			break
		}
	}
	return ""
}

// cutCodeSpan cuts a leading single- or double-backtick span from text. span is "" if there is none.
func cutCodeSpan(text string) (span, rest string) {
	found := false
	if body, isDouble := strings.CutPrefix(text, "``"); isDouble {
		span, rest, found = strings.CutLast(body, "``")
	} else if body, isSingle := strings.CutPrefix(text, "`"); isSingle {
		span, rest, found = strings.Cut(body, "`")
	}
	if !found {
		return "", text
	}
	return span, strings.TrimSpace(rest)
}

func parseNumber(text string) (int, bool) {
	number, err := strconv.ParseUint(text, 10, 31)
	return int(number), err == nil
}

func (p *parser) parseEvidence(text string) Claim {
	malformed := Claim{Kind: KindMalformed, Line: p.lineNumber, Citation: text}
	citation, rest := cutCodeSpan(text)
	claim := Claim{Kind: KindSearch, Line: p.lineNumber, Citation: citation}
	for _, arrow := range []string{"→", "->"} {
		if result, hasArrow := strings.CutPrefix(rest, arrow); hasArrow {
			count, hasNoun := strings.CutSuffix(strings.TrimSuffix(result, "s"), "result")
			var isNumber bool
			if claim.ExpectedCount, isNumber = parseNumber(strings.TrimSpace(count)); isNumber && hasNoun && citation != "" {
				return claim
			}
			return malformed
		}
	}
	path, location, _ := strings.CutLast(citation, ":")
	line, revision, hasRevision := strings.Cut(location, "@")
	citedLine, isNumber := parseNumber(line)
	if path == "" || !isNumber || hasRevision && (len(revision) < 7 || len(revision) > 40 || strings.Trim(revision, digits+"abcdefABCDEF") != "") {
		return malformed
	}
	var quote string
	if rest == "" {
		quote = p.readQuoteBlock()
	} else if span := strings.TrimLeft(rest, "—–-"); span != rest {
		quote, rest = cutCodeSpan(strings.TrimSpace(span))
	}
	if quote = strings.TrimSpace(quote); quote == "" || rest != "" {
		return malformed
	} else if strings.Count(quote, "\n") >= maxQuoteLineCount {
		malformed.hasLongQuote = true
		return malformed
	}
	claim.Kind, claim.Path, claim.CitedLine, claim.Revision = KindPresence, path, citedLine, strings.ToLower(revision)
	claim.Quote = strings.Split(string(normalizeLines([]byte(quote))), "\n")
	return claim
}
