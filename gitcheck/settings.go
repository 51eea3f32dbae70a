package gitcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gitnova/internal/claims"
	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/novaconfig"
)

// Settings is the configuration of the checks in a repository's .novaconfig.
type Settings struct {
	// Root is the repository root. The paths in the other fields are relative to it.
	Root string
	// Checks lists the checks that the gate runs, in report order.
	Checks []Check

	Allow, Exclude []string
	Deny           DenyList
	Kernel         KernelOptions
	Floors         FloorsOptions
	Corpus         CorpusOptions
	Claims         ClaimsSettings

	// Flavors maps a directory to the name of the link flavor that is set for it.
	Flavors map[string]string
	// SkipWikiLinks leaves the wikilinks of an Obsidian vault unchecked.
	SkipWikiLinks bool

	// Unjudged contains .novaconfig if [ReadSettings] read the index and the file has unstaged changes.
	Unjudged []string
}

// ReadSettings reads the .novaconfig of the repository that contains dir. It
// returns the defaults if there is no such file or no repository.
func ReadSettings(ctx context.Context, dir string, source Source) (Settings, error) {
	o := treeOpener{ctx: ctx, source: source}
	defer o.close()
	t, err := o.openRoot(dir)
	if errors.Is(err, git.ErrNoRepository) {
		return parseSettings(nil)
	} else if err != nil {
		return Settings{}, err
	}
	settings, err := t.readSettings()
	settings.Unjudged = treePath{tree: t, path: novaconfig.FileName}.listIfUnstaged()
	return settings, err
}

func (t *tree) readSettings() (Settings, error) {
	written, err := novaconfig.Read(t.files)
	if err != nil {
		return Settings{}, err
	}
	settings, err := parseSettings(written)
	if err == nil {
		err = t.loadClaimsConfig(&settings)
	}
	settings.Root = t.root
	return settings, err
}

var gateChecks = []Check{CheckNoCode, CheckLinks, CheckKernel, CheckFloors, CheckCorpus, CheckClaims}

// A settingsParser accumulates keys until each section can be validated as a whole.
type settingsParser struct {
	Settings
	mentioned, disabled map[Check]bool
	denyOnly, denyAlso  []string
}

func parseSettings(written config.Config) (Settings, error) {
	p := settingsParser{mentioned: map[Check]bool{CheckNoCode: true, CheckLinks: true}, disabled: map[Check]bool{}}
	var problems []error
	for _, setting := range written {
		section, key, _ := strings.Cut(setting.Key, ".")
		if section == "bus" {
			continue
		}
		if err := p.parseSetting(Check(section), key, setting); err != nil {
			problems = append(problems, fmt.Errorf("%s:%d: %s: %w", novaconfig.FileName, setting.Line, setting.Key, err))
		}
	}
	if len(problems) > 0 {
		return Settings{}, errors.Join(problems...)
	}
	for _, check := range gateChecks {
		if !p.mentioned[check] || p.disabled[check] && check != CheckNoCode {
			continue
		}
		if err := p.finishSection(check); err != nil {
			problems = append(problems, fmt.Errorf("%s: [%s]: %w", novaconfig.FileName, check, err))
		} else if !p.disabled[check] {
			p.Checks = append(p.Checks, check)
		}
	}
	return p.Settings, errors.Join(problems...)
}

// settingKeys lists each section's keys. A key that is also a flag of the verb has its name.
var settingKeys = map[Check]string{
	CheckNoCode: "allow, deny-ext, deny-ext-add",
	CheckLinks:  "exclude, flavor, wikilinks",
	CheckKernel: "file, max-bytes, max-tokens, bytes-per-token",
	CheckFloors: "core, source",
	CheckCorpus: "ledger, root, min-anchors",
	CheckClaims: "docs, require-markers",
}

func (p *settingsParser) parseSetting(check Check, key string, setting config.Setting) (err error) {
	if !slices.Contains(gateChecks, check) {
		return errors.New("unknown key; the sections are nocode, links, kernel, floors, corpus, claims and bus")
	}
	p.mentioned[check] = true
	if key == "enabled" {
		on, err := setting.Bool()
		if p.disabled[check] = !on; err != nil || setting.Value == "" && !setting.Bare {
			return errors.New("expected true or false")
		}
		return nil
	}
	value := setting.Value
	// Git's own keys use camel case, so maxBytes is accepted for max-bytes.
	switch string(check) + "." + strings.ReplaceAll(key, "-", "") {
	case "nocode.allow":
		if strings.Contains(value, "*") || looksLikeList(value) {
			return errors.New("expected one file or directory, without *; repeat the key for each path")
		}
		p.Allow = append(p.Allow, newPrefixList([]string{value})...)
	case "nocode.denyext":
		p.denyOnly = append(p.denyOnly, strings.Split(value, ",")...)
	case "nocode.denyextadd":
		p.denyAlso = append(p.denyAlso, strings.Split(value, ",")...)
	case "links.exclude":
		if looksLikeList(value) {
			return errors.New("expected one glob; repeat the key for each pattern")
		}
		var glob globList
		glob, err = newGlobList([]string{value})
		p.Exclude = append(p.Exclude, glob...)
	case "links.flavor":
		err = p.parseFlavor(value)
	case "links.wikilinks":
		var isChecked bool
		isChecked, err = setting.Bool()
		p.SkipWikiLinks = !isChecked
	case "claims.docs":
		p.Claims.Docs, err = append(p.Claims.Docs, value), claims.ValidateGlobs([]string{value})
	case "claims.requiremarkers":
		p.Claims.RequireMarkers, err = setting.Bool()
	case "kernel.file":
		p.Kernel.File, err = parseTrackedPath(value)
	case "kernel.maxbytes":
		p.Kernel.MaxBytes, err = parsePositiveInt(value)
	case "kernel.maxtokens":
		p.Kernel.MaxTokens, err = parsePositiveInt(value)
	case "kernel.bytespertoken":
		if p.Kernel.BytesPerToken, err = strconv.ParseFloat(value, 64); err != nil {
			err = errors.New("expected a number, such as 3.8")
		}
	case "floors.core":
		p.Floors.Core, err = parseTrackedPath(value)
	case "floors.source":
		p.Floors.Seed, err = parseTrackedPath(value)
	case "corpus.ledger":
		p.Corpus.Ledger, err = parseTrackedPath(value)
	case "corpus.root":
		p.Corpus.Root, err = parseTrackedPath(value)
		p.Corpus.Root = toTreePath(p.Corpus.Root)
	case "corpus.minanchors":
		var rows int64
		rows, err = parsePositiveInt(value)
		p.Corpus.MinAnchors = int(rows)
	default:
		return fmt.Errorf("unknown key; [%s] takes enabled, %s", check, settingKeys[check])
	}
	return err
}

// parseFlavor parses NAME or NAME:DIRECTORY.
func (p *settingsParser) parseFlavor(value string) error {
	name, dir, _ := strings.Cut(value, ":")
	name = strings.ToLower(strings.TrimSpace(name))
	var names []string
	for _, kind := range flavorKinds {
		names = append(names, kind.name)
	}
	if !slices.Contains(names, name) {
		return fmt.Errorf("expected NAME or NAME:DIRECTORY, where NAME is one of %s", strings.Join(names, ", "))
	}
	dir, err := parseTrackedPath(cmp.Or(strings.TrimSpace(dir), "."))
	if p.Flavors == nil {
		p.Flavors = map[string]string{}
	}
	p.Flavors[toTreePath(dir)] = name
	return err
}

func (p *settingsParser) finishSection(check Check) (err error) {
	switch {
	case check == CheckNoCode && p.denyOnly != nil && p.denyAlso != nil:
		return errors.New("deny-ext and deny-ext-add cannot be given together")
	case check == CheckNoCode && p.denyOnly != nil:
		p.Deny, err = DenyOnly(p.denyOnly...)
	case check == CheckNoCode && p.denyAlso != nil:
		p.Deny, err = DenyAlso(p.denyAlso...)
	case check == CheckKernel && p.Kernel.File == "":
		return errors.New("file is required")
	case check == CheckKernel:
		return p.Kernel.validate()
	case check == CheckFloors && (p.Floors.Core == "" || p.Floors.Seed == ""):
		return errors.New("core and source are required")
	case check == CheckCorpus && (p.Corpus.Ledger == "" || p.Corpus.MinAnchors == 0):
		return errors.New("ledger and min-anchors are required")
	}
	return err
}

// looksLikeList detects a value such as "drafts/, old/", which would match no path.
// A comma elsewhere may be part of a file name.
func looksLikeList(value string) bool { return strings.Contains(value, "/, ") }

func parseTrackedPath(value string) (string, error) {
	if cleaned := path.Clean(value); value != "" && !isAbsolute(value) && !escapesRoot(cleaned) {
		return cleaned, nil
	}
	return "", errors.New("expected a path inside the repository, relative to its root")
}

func parsePositiveInt(value string) (int64, error) {
	if n, err := strconv.ParseInt(value, 10, 0); err == nil && n > 0 {
		return n, nil
	}
	return 0, errors.New("expected an integer of at least 1")
}
