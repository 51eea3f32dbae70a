package markdown

import (
	"bytes"
	"cmp"
	"slices"
)

// RewriteLinks returns the raw file content data with each link's Written replaced by the
// result of getReplacement, unless that is "". Every other byte is kept. It also returns
// the replaced links, which exclude any whose source is not plain UTF-8.
func (d Dialect) RewriteLinks(data []byte, getReplacement func(Link) string) (rewritten []byte, replaced []Link) {
	links := slices.Collect(d.Scan(data).Links.All())
	slices.SortFunc(links, func(a, b Link) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	line, lineStart, copied := 1, len(data)-len(bytes.TrimPrefix(data, []byte("\ufeff"))), 0
	for _, link := range links {
		for ; line < link.Line; line++ {
			lineStart += bytes.IndexAny(data[lineStart:], "\r\n") + 1
			if bytes.HasPrefix(data[max(0, lineStart-1):], []byte("\r\n")) {
				lineStart++
			}
		}
		start := min(len(data), lineStart+link.Column)
		if replacement := getReplacement(link); replacement != "" && start >= copied && bytes.HasPrefix(data[start:], []byte(link.Written)) {
			rewritten = append(append(rewritten, data[copied:start]...), replacement...)
			copied, replaced = start+len(link.Written), append(replaced, link)
		}
	}
	return append(rewritten, data[copied:]...), replaced
}
