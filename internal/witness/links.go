package witness

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// The links file maps the id of each launched subagent to its dispatch id. It is
// a JSON object with one member per line, so a link can be found or added without
// parsing or rewriting the others. The last of two duplicate names wins.
const (
	linkStart = "\n  "
	linksEnd  = "\n}\n"
)

func (s *session) getLinksName() string { return s.name + ".links.json" }

func formatLinkLine(agent string, dispatch value) []byte {
	return slices.Concat([]byte(linkStart), quote(agent), []byte(": "), dispatch)
}

// findLinkedDispatch returns the dispatch id of agent, or "" if it has no link.
func (s *session) findLinkedDispatch(agent string) (string, error) {
	links, err := s.runs.ReadFile(s.getLinksName())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if at := bytes.LastIndex(links, formatLinkLine(agent, nil)); at >= 0 {
		links, _, _ = bytes.Cut(links[at+1:], []byte("\n"))
	} else if bytes.HasPrefix(links, []byte("{"+linkStart+`"`)) {
		return "", err
	}
	return parseLinks(links).getText(agent), err
}

// parseLinks parses an object in any layout, or the complete lines of a truncated one.
func parseLinks(text []byte) object {
	links := value(text).asObject()
	if links == nil {
		for line := range strings.Lines(string(text)) {
			links = append(links, value("{"+strings.TrimRight(line, ",\r\n")+"}").asObject()...)
		}
	}
	return links
}

func (s *session) addLink(agent, dispatch string) error {
	line := append(formatLinkLine(agent, quote(dispatch)), linksEnd...)
	if s.appendLink(line) == nil {
		s.unsyncedFiles = append(s.unsyncedFiles, s.getLinksName())
		return nil
	}
	// The file is missing, has another layout or is truncated, so rewrite it.
	old, err := s.runs.ReadFile(s.getLinksName())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	links := []byte("{")
	for _, m := range parseLinks(old) {
		links = append(append(links, formatLinkLine(string(m.Name), value(m.Value))...), ',')
	}
	return replaceFile(s.runs, s.getLinksName(), append(links, line...))
}

// appendLink overwrites the closing brace of the links file with line.
func (s *session) appendLink(line []byte) error {
	file, err := s.runs.OpenFile(s.getLinksName(), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	const lastLink = `"` + linksEnd
	tail := make([]byte, len(lastLink))
	if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil || string(tail) != lastLink {
		return errors.New("the links file does not end with a closing brace")
	}
	_, err = file.WriteAt(append([]byte(","), line...), info.Size()-int64(len(linksEnd)))
	return err
}

// stopsDirectory holds the pending stops: the report fields of each stop event
// that arrived before its subagent's link.
const stopsDirectory = "stops"

func (s *session) getStopsName(agent string) string {
	return s.getKeyedStatePath(stopsDirectory, agent)
}

func (s *session) savePendingStop(agent string, outcome object) error {
	if err := s.runs.MkdirAll(s.getStatePath(stopsDirectory), privateDirectoryMode); err != nil {
		return err
	}
	s.unsyncedFiles = append(s.unsyncedFiles, s.getStopsName(agent))
	return appendFile(s.runs, s.getStopsName(agent), append([]byte("\n"), outcome.encode()...))
}

func (s *session) readPendingStops(stopsName string) ([]object, error) {
	text, err := s.runs.ReadFile(stopsName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var stops []object
	for line := range bytes.Lines(text) {
		if outcome := value(line).asObject(); outcome != nil {
			stops = append(stops, outcome)
		}
	}
	return stops, err
}

// discardPendingStops schedules the removal of agent's pending stops, which syncWrites performs.
func (s *session) discardPendingStops(agent string) { s.obsoleteStops = s.getStopsName(agent) }
