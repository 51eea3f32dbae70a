package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A manPage is roff source that uses the man macros. Cobra's generator would
// link a Markdown parser and a YAML library, which slows process start.
type manPage struct{ strings.Builder }

// renderManPage returns one page for a tool and all its verbs, because git opens
// the same page for --help regardless of the verb.
func renderManPage(root *cobra.Command) string {
	var page manPage
	name := "git-" + root.Name()
	fmt.Fprintf(&page, ".TH %s 1 \"\" \"git-nova %s\" \"git-nova manual\"\n.nh\n.ad l\n", strings.ToUpper(name), GetBuildVersion())
	fmt.Fprintf(&page, ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", name, escapeRoff(root.Short))
	page.writeUsage(root)
	page.WriteString(".SH DESCRIPTION\n")
	page.writeParagraphs(root.Long)
	page.WriteString(".SH OPTIONS\n")
	page.writeFlags(root)
	page.WriteString(".SH EXAMPLES\n")
	page.writeVerbatim(root.Example)
	page.WriteString(".SH VERBS\n")
	page.writeVerbs(root)
	page.WriteString(".SH SEE ALSO\n.BR git (1)\n")
	return page.String()
}

func (p *manPage) writeVerbs(parent *cobra.Command) {
	for _, verb := range listVisibleVerbs(parent) {
		_, name, _ := strings.Cut(verb.CommandPath(), " ")
		fmt.Fprintf(p, ".SS %s\n", escapeRoff(name))
		p.writeUsage(verb)
		p.writeParagraphs(strings.ToUpper(verb.Short[:1]) + verb.Short[1:] + ".\n\n" + verb.Long)
		p.writeFlags(verb)
		if verb.Example != "" {
			p.WriteString(".PP\nExamples:\n.RS\n")
			p.writeVerbatim(verb.Example)
			p.WriteString(".RE\n")
		}
		p.writeVerbs(verb)
	}
}

func (p *manPage) writeUsage(cmd *cobra.Command) {
	fmt.Fprintf(p, "\\fBgit %s\\fR %s\n", escapeRoff(cmd.CommandPath()), escapeRoff(cmd.Annotations[operandsAnnotation]))
}

// writeParagraphs writes filled paragraphs, except that one aligned with spaces stays verbatim.
func (p *manPage) writeParagraphs(text string) {
	for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		p.WriteString(".PP\n")
		if strings.Contains(paragraph, "  ") {
			p.writeVerbatim(paragraph)
		} else {
			p.WriteString(escapeRoff(paragraph) + "\n")
		}
	}
}

func (p *manPage) writeVerbatim(text string) { fmt.Fprintf(p, ".nf\n%s\n.fi\n", escapeRoff(text)) }

func (p *manPage) writeFlags(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		names := "--" + flag.Name
		if flag.Shorthand != "" {
			names = "-" + flag.Shorthand + ", " + names
		}
		value, usage := pflag.UnquoteUsage(flag)
		switch flag.DefValue {
		case "", "false", "0", "0s", "[]":
		default:
			usage += " (default " + flag.DefValue + ")"
		}
		fmt.Fprintf(p, ".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", escapeRoff(names), escapeRoff(value), escapeRoff(usage))
	})
}

// escapeRoff prevents text from being parsed as a roff request, and keeps dashes
// and quotes in the ASCII form that a shell requires.
func escapeRoff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n", "\n\\&").Replace(text)
}
