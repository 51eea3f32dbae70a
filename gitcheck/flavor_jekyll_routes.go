package gitcheck

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"gitnova/internal/diskpath"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
)

var jekyllPermalinkStyles = map[string]string{
	"":         "/:categories/:year/:month/:day/:title.html",
	"date":     "/:categories/:year/:month/:day/:title.html",
	"pretty":   "/:categories/:year/:month/:day/:title/",
	"ordinal":  "/:categories/:year/:y_day/:title.html",
	"weekdate": "/:categories/:year/W:week/:short_day/:title.html",
	"none":     "/:categories/:title.html",
}

// A jekyllDocument is a page, a post or a file of a collection.
type jekyllDocument struct {
	sitePath string
	// collection is "pages" for a page. relative is the path in the collection.
	collection, relative string
	frontMatter          markdown.FrontMatter
}

func (f *jekyllFlavor) newDocument(file string) jekyllDocument {
	document := jekyllDocument{sitePath: f.toSitePath(file), collection: "pages", relative: f.toSitePath(file)}
	inCollections := strings.TrimPrefix(document.sitePath, f.config.get("collections_dir")+"/")
	if first, rest, _ := strings.Cut(inCollections, "/"); strings.Contains("/"+inCollections, "/_posts/") {
		document.collection, document.relative = "posts", inCollections
	} else if name, found := strings.CutPrefix(first, "_"); found && slices.Contains(f.config["collections"], name) {
		document.collection, document.relative = name, rest
	}
	// A file of a collection is a document if it has front matter, whatever its extension.
	if isJekyllPage(file) || document.collection != "pages" && !isMedia(file) {
		document.frontMatter = f.readFrontMatter(file)
	}
	return document
}

func isJekyllPage(name string) bool {
	return markdown.IsFile(name) || slices.Contains([]string{".html", ".htm", ".adoc", ".textile"}, path.Ext(name))
}

// getValue returns the document's front matter value of key or else its most specific default.
func (f *jekyllFlavor) getValue(document jekyllDocument, key string) string {
	value, longestScope := "", -1
	for _, item := range f.config.listItemKeys("defaults") {
		scope, _, _ := strings.Cut(f.config.get(item+".scope.path"), "*")
		scope = strings.Trim(scope, "./")
		isInScope := diskpath.ContainsSlashPath(scope, document.sitePath) && cmp.Or(f.config.get(item+".scope.type"), document.collection) == document.collection
		if isInScope && len(scope) >= longestScope && f.config.has(item+".values."+key) {
			value, longestScope = f.config.get(item+".values."+key), len(scope)
		}
	}
	return cmp.Or(document.frontMatter.GetValue(key), value)
}

// isPublished reports whether Jekyll writes an output for document.
func (f *jekyllFlavor) isPublished(document jekyllDocument) bool {
	switch first, _, _ := strings.Cut(document.sitePath, "/"); {
	case f.isExcluded(document.sitePath), f.getValue(document, "published") == "false":
		return false
	case document.collection == "pages":
		return !strings.HasPrefix(first, "_") || f.config.mentions("include", first)
	}
	return document.collection == "posts" || f.config.get("collections."+strings.ToLower(document.collection)+".output") == "true"
}

func (f *jekyllFlavor) addOutputs() {
	f.postsByName = map[string]string{}
	f.walkFiles(f.root, func(file snapshot.Entry, relative string) {
		document := f.newDocument(file.Path)
		if document.collection == "posts" {
			f.postsByName[trimExtension(file.Name())] = file.Path
		}
		if !f.isPublished(document) {
			return
		} else if !isJekyllPage(relative) && document.frontMatter == "" {
			if extension := path.Ext(relative); extension == ".scss" || extension == ".sass" {
				relative = trimExtension(relative) + ".css"
			}
			f.addRoute(strings.TrimPrefix(relative, "_"), file.Path)
			return
		}
		for _, url := range f.listURLs(document) {
			if f.addRoute(url, file.Path); strings.Contains(url, ":") {
				f.addComputedRoutes(url)
			} else if strings.HasSuffix(url, "/index") && isJekyllPage(relative) {
				f.addRoute(url+".html", file.Path) // Jekyll appends the extension, so the output is a directory index
			}
		}
		if document.frontMatter == "" {
			f.addRoute(relative, file.Path)
		}
		if document.frontMatter == "" && strings.EqualFold(file.Name(), "README.md") {
			f.addRoute(path.Dir(relative), "") // GitHub Pages serves it as the index
		}
		for _, url := range document.frontMatter.ListValues("redirect_from") {
			f.addRoute(url, "")
		}
	})
}

// getPermalink returns the pattern of document's URL.
func (f *jekyllFlavor) getPermalink(document jekyllDocument) string {
	style := cmp.Or(jekyllPermalinkStyles[f.config.get("permalink")], f.config.get("permalink"))
	suffix := ".html"
	if strings.HasSuffix(style, "/") && trimExtension(path.Base(document.sitePath)) != "index" {
		suffix = "/"
	}
	switch document.collection {
	case "pages":
		style = "/:path/:basename" + suffix
	case "posts":
	default:
		style = "/:collection/:path" + suffix
	}
	return cmp.Or(f.getValue(document, "permalink"), f.config.get("collections."+strings.ToLower(document.collection)+".permalink"), style)
}

// listURLs returns the URLs that document may have, with any unknown placeholder left in.
// There are several if the time zone of the build decides its date.
func (f *jekyllFlavor) listURLs(document jekyllDocument) (urls []string) {
	pattern, stem := f.getPermalink(document), trimExtension(document.relative)
	if !strings.Contains(pattern, ":") {
		return []string{pattern}
	}
	name := path.Base(stem)
	title, written := name, document.frontMatter.GetValue("date")
	if _, err := time.Parse(time.DateOnly+"-", name[:min(len(name), len(time.DateOnly+"-"))]); err == nil {
		title, written = name[len(time.DateOnly+"-"):], cmp.Or(written, name[:len(time.DateOnly)])
	}
	if title = cmp.Or(document.frontMatter.GetValue("slug"), title); document.collection == "pages" {
		stem = path.Dir(stem)
	}
	extension := ".html"
	if !isJekyllPage(document.relative) {
		extension = path.Ext(document.relative)
	}
	pattern = strings.NewReplacer(
		":output_ext", extension, ":basename", name, ":collection", document.collection, ":path", stem, ":categories", f.formatCategories(document),
		":name", strings.ToLower(formatJekyllSlug(name, "")), ":slug", strings.ToLower(formatJekyllSlug(title, "")), ":title", formatJekyllSlug(title, "._~!$&'()+,;=@"),
	).Replace(pattern)
	date, err := time.Parse(time.DateOnly, written[:min(len(written), len(time.DateOnly))])
	if err != nil {
		return []string{pattern}
	}
	dayOffsets := []int{0}
	if len(written) > len(time.DateOnly) {
		dayOffsets = []int{0, -1, 1}
	}
	for _, offset := range dayOffsets {
		day := date.AddDate(0, 0, offset)
		urls = append(urls, strings.NewReplacer(":year", day.Format("2006"), ":month", day.Format("01"), ":day", day.Format("02")).Replace(pattern))
	}
	return urls
}

// formatCategories returns the path of a post's directories above _posts and its categories.
func (f *jekyllFlavor) formatCategories(document jekyllDocument) string {
	categories := document.frontMatter.ListValues("categories")
	if isList := containsAny(string(document.frontMatter), "categories: [", "categories:\n"); !isList {
		categories = strings.Fields(f.getValue(document, "categories"))
	}
	directories, _, isPost := strings.Cut("/"+document.relative, "/_posts/")
	if !isPost {
		directories = ""
	}
	var unique []string
	for _, category := range slices.Concat(strings.Split(directories, "/"), []string{f.getValue(document, "category")}, categories) {
		if category = strings.ToLower(category); !slices.Contains(unique, category) {
			unique = append(unique, category)
		}
	}
	return strings.Join(unique, "/")
}

// formatJekyllSlug joins the runs of letters, digits and the characters in kept with hyphens.
func formatJekyllSlug(text, kept string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !strings.ContainsRune(kept, r)
	}), "-")
}
