package busweb

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"html/template"
	"net/url"
	"strings"
	"time"

	"gitnova/gitbus"
	"gitnova/internal/event"
)

const (
	// activeDuration is how long after its last action a participant is shown as active.
	activeDuration  = 15 * time.Minute
	avatarColors    = 8
	maxPreviewBytes = 200
)

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"getMaxAttachmentBytes": func() int { return gitbus.MaxTotalAttachmentBytes },
	"formatLink":            formatLink,
	"formatDistance":        func(at time.Time) string { return formatDuration(time.Since(at).Abs()) },
	"formatSize":            formatSize,
	"formatCount":           formatCount,
	"formatPreview":         func(body string) string { return previewReplacer.Replace(event.CutToBytes(body, maxPreviewBytes)) },
	"parseSubject":          gitbus.ParseSubject,
	"isActive":              func(at time.Time) bool { return time.Since(at) < activeDuration },
	"getInitial":            func(name string) string { return strings.ToUpper(string([]rune(cmp.Or(name, "?"))[0])) },
	"getColorIndex":         func(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) % avatarColors },
}).ParseFS(files, "templates/*.html"))

// previewReplacer removes the most common Markdown delimiters from a one-line preview.
var previewReplacer = strings.NewReplacer("`", "", "~~~", "", "**", "", "## ", "")

// formatLink returns the link to a view. parameters alternates names and values.
func formatLink(viewName string, parameters ...string) string {
	query := url.Values{}
	for i := 0; i+1 < len(parameters); i += 2 {
		query.Set(parameters[i], parameters[i+1])
	}
	return "#/" + viewName + "?" + query.Encode()
}

func formatDuration(duration time.Duration) string {
	switch minutes := int(duration.Minutes()); {
	case minutes < 1:
		return "<1 min"
	case minutes < 120:
		return fmt.Sprint(minutes, " min")
	case minutes < 48*60:
		return fmt.Sprint(minutes/60, " h")
	default:
		return fmt.Sprint(minutes/(24*60), " days")
	}
}

func formatSize(byteCount int) string {
	if byteCount < 1<<10 {
		return formatCount(byteCount, "byte")
	}
	return fmt.Sprintf("%.0f KiB", float64(byteCount)/(1<<10))
}

func formatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
