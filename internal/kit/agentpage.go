package kit

import (
	"embed"
	"strings"
)

//go:embed text
var textFiles embed.FS

func readEmbeddedText(name string) string {
	text, _ := textFiles.ReadFile("text/" + name) // a missing file is empty
	return string(text)
}

const (
	agentPageName = "nova.agents.md"
	// A file whose first line contains ownershipMarker is kit-owned. The marker and
	// the reference are stored in users' repositories, so their text must not change.
	ownershipMarker    = "Written by git nova-kit, which overwrites edits. Delete this line to make the file yours."
	agentPageReference = "Read `" + agentPageName + "` for how to use the git-nova tools in this repository."
)

// agentInstructionFiles are user-owned. The first that exists gets agentPageReference.
var agentInstructionFiles = []string{"CLAUDE.md", "AGENTS.md"}

// renderAgentPage returns the page for setups, or "" if none of them has a section.
func renderAgentPage(setups []Setup) string {
	var sections string
	for _, s := range setups {
		if section := readEmbeddedText(s.Profile + ".md"); section != "" {
			sections += section + "\n"
		}
	}
	if sections == "" {
		return ""
	}
	return "<!-- " + ownershipMarker + " -->\n# git-nova in this repository\n\n" + sections + readEmbeddedText("common.md")
}

// listDocumentedProfiles returns the profiles that have a section in a kit-owned agent
// page. The page is tracked, so it tells a new clone what the project uses.
func (r *Repository) listDocumentedProfiles() (names []string) {
	if page := r.readFile(agentPageName); page.isKitOwned() && !r.isBare() {
		for _, spec := range listClientHookSpecs() {
			if heading, _, _ := strings.Cut(readEmbeddedText(spec.setup.Profile+".md"), "\n"); strings.Contains(page.text, "\n"+heading+"\n") {
				names = append(names, spec.setup.Profile)
			}
		}
	}
	return names
}

// addDocumentedSetups returns setups and the documented profiles that they do not
// replace, whose sections other clones need.
func (r *Repository) addDocumentedSetups(setups []Setup) (all []Setup) {
	for _, name := range r.listDocumentedProfiles() {
		all = replaceSetups(all, Setup{Profile: name})
	}
	return replaceSetups(all, setups...)
}

// planAgentPage returns no step if none of setups has a section.
func (r *Repository) planAgentPage(setups []Setup) []Step {
	page := renderAgentPage(setups)
	if page == "" {
		return nil
	}
	return []Step{r.readFile(agentPageName).planGenerate(page, "instructions for agents that use the tools in this repository")}
}

// planReference plans adding line, which refers to the file pageName, to the agent's instructions.
func (r *Repository) planReference(plan *Plan, pageName, line string) {
	reason := "one line that refers to " + pageName
	for _, name := range agentInstructionFiles {
		switch f := r.readFile(name); {
		case !f.exists:
			continue
		case strings.Contains(f.text, pageName):
			plan.addSteps(f.newStep(ActionUnchanged, reason))
		default:
			plan.addSteps(f.planAppendLine(line, reason))
		}
		return
	}
	plan.addNote("there is no CLAUDE.md or AGENTS.md, and init creates neither; point your agent at %s", pageName)
}

// planPageRemoval plans removing the file pageName and the line that refers to it,
// unless the file is user-owned.
func (r *Repository) planPageRemoval(plan *Plan, pageName, line string) {
	if page := r.readFile(pageName); page.isKitOwned() {
		plan.addSteps(page.planRemove("written by the kit"))
	} else if page.exists {
		return
	}
	for _, name := range agentInstructionFiles {
		plan.addSteps(r.readFile(name).planRemoveLine(line, "removes the line that refers to "+pageName)...)
	}
}
