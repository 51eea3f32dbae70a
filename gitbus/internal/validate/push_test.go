package validate

import (
	"strings"
	"testing"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/testbus"
)

var keeperKim = files{".novaconfig": formatKeepers("kim")}

func TestPushedContent(t *testing.T) {
	t.Parallel()
	bo1, bo2, index := formatNote("bo", 1), formatNote("bo", 2), formatIndexLine("bo", 1, "Cy")
	readdressed := files{"from-bo/1.md": formatNote("bo", 1, "To: Ada")}
	runPushCases(t, map[string]pushCase{
		"later commit does not repair": {
			commits: []testCommit{
				{"cy", files{"from-cy/1.md": formatNote("cy", 1, "To: Zed")}},
				{"cy", files{"from-cy/1.md": formatNote("cy", 1), "from-cy/2.md": formatNote("cy", 2, "To: Bo", "Re: bo-000000000000"), "from-cy/3.md": "junk"}},
			},
			expected: []string{`from-cy/1.md: To: names "Zed"`, `from-cy/2.md: Re: "bo-000000000000" names nothing`, "from-cy/3.md: line 1 is not"},
		},
		"wrong lane":             newPushCase(nil, "cy", files{"from-cy/1.md": replaceAll(formatNote("cy", 1), "From: cy", "From: Bo")}, "from-cy/1.md: wrong lane"),
		"duplicate indexed id":   newPushCase(nil, "bo", files{"from-bo/3.md": bo1}, "from-bo/3.md: duplicate Id"),
		"duplicate unindexed id": newPushCase(nil, "bo", files{"from-bo/3.md": bo2}, "from-bo/3.md: duplicate Id"),
		"state files": newPushCase(nil, "cy", files{"from-cy/RECEIPTS": formatReceipt("bo-000000000009") + "x", "from-cy/CURSOR": "soon", "from-cy/OPEN": "OPEN v1", "from-cy/INDEX": "x"},
			"from-cy/CURSOR: ", "from-cy/INDEX:1: invalid INDEX line", "from-cy/OPEN:1: ", "from-cy/RECEIPTS:1: the receipt for .* names nothing", "from-cy/RECEIPTS:2: invalid RECEIPTS line"),
		"wrong index line":      newPushCase(nil, "bo", files{"from-bo/INDEX": index + formatIndexLine("bo", 2, "Ada")}, "from-bo/INDEX:2: this line disagrees with from-bo/2.md"),
		"index of another lane": newPushCase(nil, "ada", files{"from-ada/INDEX": index}, "from-ada/INDEX:1: from-bo/1.md is not a note of this lane"),
		"invalid roster":        newPushCase(nil, "ada", files{"participants.json": "{\n"}, "participants.json: .*invalid JSON"),
		"deleted roster":        newPushCase(nil, "ada", files{"participants.json": deleted}, "participants.json: a bus needs this file"),
		"unknown setting":       newPushCase(nil, "ada", files{".novaconfig": "[bus]\nkeepers = a@b\n"}, `.novaconfig:2: unknown key "bus.keepers"`),
		"invalid settings":      newPushCase(nil, "ada", files{".novaconfig": "[bus\n"}, ".novaconfig: line 1"),

		"deleted note":     newPushCase(nil, "bo", files{"from-bo/1.md": deleted}, "from-bo/1.md: this note is deleted"),
		"renamed note":     newPushCase(keeperKim, "kim", files{"from-bo/2.md": deleted, "from-bo/two.md": bo2}, "from-bo/2.md: this note is deleted or renamed"),
		"changed id":       newPushCase(nil, "bo", files{"from-bo/2.md": replaceAll(bo2, "0002", "0003")}, "from-bo/2.md: its Id is changed from bo-000000000002"),
		"removed id":       newPushCase(nil, "bo", files{"from-bo/2.md": replaceAll(bo2, "Id: bo-000000000002\n", "")}, "from-bo/2.md: its Id is changed"),
		"removed receipt":  newPushCase(nil, "ada", files{"from-ada/RECEIPTS": formatReceipt("from-bo/2.md")}, "from-ada/RECEIPTS: the receipt for bo-000000000001 is removed"),
		"deleted receipts": newPushCase(keeperKim, "kim", files{"from-ada/RECEIPTS": deleted}, "from-ada/RECEIPTS: the receipt for bo-0", "from-ada/RECEIPTS: the receipt for from-bo/2.md"),
		"stale index":      newPushCase(keeperKim, "kim", readdressed, "from-bo/INDEX:1: this line disagrees"),
		"index repaired in the same push": {
			existing: keeperKim, commits: []testCommit{{"kim", readdressed}, {"bo", files{"from-bo/INDEX": formatIndexLine("bo", 1, "Ada")}}},
		},
	})
}

func TestPushedPaths(t *testing.T) {
	t.Parallel()
	bo3 := formatNote("bo", 3)
	unportable := files{"aux": "text", "from-bo/con.md": bo3, "from-bo/prn.md": formatNote("bo", 4)}
	cases := map[string]pushCase{
		"modes": newPushCase(nil, "cy", files{"from-cy/.link": testbus.Symlink + "a", "from-cy/1.md": testbus.Executable + formatNote("cy", 1), "from-cy/a.md": testbus.Symlink + "INDEX", "from-cy/b.md": testbus.Submodule},
			"from-cy/.link: it is a symlink", "from-cy/1.md: it is executable", "from-cy/a.md: it is a symlink", "from-cy/b.md: it is a submodule"),
		"lane is a symlink": newPushCase(nil, "cy", files{"from-cy": testbus.Symlink + "from-ada"}, "from-cy: it is a symlink, and a lane must be a directory"),
		"size":              newPushCase(nil, "ada", files{"big": strings.Repeat("x", format.MaxNoteBytes+1)}, "big: it has more than the limit of 8388608 bytes"),
		"case collision": newPushCase(files{"from-bo/2026-10-05T0800Z.md": bo3}, "bo", files{"from-bo/2026-10-05t0800z.md": formatNote("bo", 4)},
			"from-bo/2026-10-05t0800z.md: on Windows or macOS, this would overwrite from-bo/2026-10-05T"),
		"unportable note":           newPushCase(nil, "bo", files{"from-bo/12:00.md": bo3}, "from-bo/12:00.md: Windows forbids the character"),
		"similar valid names":       newPushCase(nil, "ada", files{"auxiliary": "", "todo~1": ""}),
		"existing unportable path":  newPushCase(unportable, "bo", files{"aux": "more", "from-bo/5.md": formatNote("bo", 5)}),
		"unportable paths removed":  newPushCase(unportable, "bo", files{"aux": deleted, "from-bo/prn.md": deleted, "from-bo/con.md": deleted, "from-bo/3.md": bo3}),
		"unportable rename an edit": newPushCase(unportable, "bo", files{"from-bo/con.md": deleted, "from-bo/3.md": bo3 + "more"}, "from-bo/3.md: the body of a delivered note"),
		"unportable note added again": {
			existing: unportable, commits: []testCommit{{"bo", files{"from-bo/con.md": deleted}}, {"bo", files{"from-bo/3.md": bo3 + "more"}}},
			expected: []string{"from-bo/3.md: the body of a delivered note"},
		},
	}
	for path, reason := range map[string]string{
		"from-ada/run.sh": "stray", "from-ada/sub/a.md": "stray",
		".NovaConfig": "overwrite .novaconfig", ".novaconfig::$DATA": "overwrite .novaconfig", ".nova\u200cconfig": "overwrite .novaconfig",
		"participantſ.json": "overwrite participants.json", "participants.json.": "overwrite participants.json",
		"allowed_signers" + " ": "overwrite allowed_signers", `from-bo\INDEX`: "overwrite from-bo",
		"PARTIC~1.JSO": "Windows may", "FR1A2B~1": "Windows may", "aux": "Windows reserves", "docs/NUL.txt": "Windows reserves",
		"docs./a": "ends in a dot", "docs/why?": "Windows forbids", "docs/" + strings.Repeat("0", 256): "has 256 bytes",
	} {
		cases[path[:min(len(path), 20)]] = newPushCase(nil, "ada", files{path: "text"}, ".*: .*"+reason)
	}
	runPushCases(t, cases)
}

func TestPushPermissions(t *testing.T) {
	t.Parallel()
	addDana := files{"participants.json": replaceAll(testbus.Roster, `"Dana"}`, `"Dana", "lane": "from-dana", "git_name": "D", "git_email": "dana@example.com"}`)}
	danaNote, boNote := files{"from-dana/1.md": formatNote("dana", 1)}, files{"from-bo/3.md": formatNote("bo", 3)}
	unionLines := "# a\n" + strings.Join(format.UnionAttributes, "\n") + "\n"
	keepers := files{".novaconfig": formatKeepers("kim", "sam")}
	attributes := files{".novaconfig": formatKeepers("kim"), ".gitattributes": unionLines}
	runPushCases(t, map[string]pushCase{
		"another lane":             newPushCase(nil, "ada", boNote, "from-bo/3.md: the commit's author line claims ada@example.com, and this lane belongs to Bo <bo@example.com>"),
		"email in upper case":      newPushCase(nil, "BO", boNote),
		"email with a folded rune": newPushCase(keepers, "ſam", boNote, "from-bo/3.md: .* belongs to Bo"),
		"outside the lanes":        newPushCase(nil, "stranger", files{"README.md": "hello"}),
		"roster by a stranger":     newPushCase(nil, "stranger", addDana, "participants.json: this file governs the bus, .* ask a sender on the roster"),
		"first keeper":             newPushCase(nil, "ada", keepers),
		"roster by a sender":       newPushCase(keepers, "ada", addDana, `participants.json: .* ask a keeper \(kim@example.com, sam@example.com\)`),
		"keepers deleted":          newPushCase(keepers, "ada", files{".novaconfig": deleted}, ".novaconfig: this file governs"),
		"keeper writes anywhere":   {existing: keepers, commits: []testCommit{{"sam", addDana}, {"sam", boNote}, {"kim", keeperKim}}},
		"new owner, next push":     newPushCase(addDana, "dana", danaNote),
		"new owner, same push":     {commits: []testCommit{{"ada", addDana}, {"dana", danaNote}}, expected: []string{"from-dana/1.md: nobody owned this lane"}},
		"new keeper, same push": {
			existing: keepers, commits: []testCommit{{"ada", files{".novaconfig": formatKeepers("ada")}}, {"ada", boNote}},
			expected: []string{".novaconfig: this file governs", "from-bo/3.md: .* belongs to Bo"},
		},
		"signers directory": newPushCase(keepers, "ada", files{"allowed_signers/x": ""},
			"allowed_signers: it is a directory", "allowed_signers: it lists no keeper", "allowed_signers/x: this file governs"),
		"index truncated":    newPushCase(nil, "ada", files{"from-bo/INDEX": ""}, "from-bo/INDEX: .* belongs to Bo"),
		"index rebuilt":      newPushCase(nil, "stranger", files{"from-bo/INDEX": formatIndexLine("bo", 1, "Cy") + formatIndexLine("bo", 2, "Cy")}),
		"union lines added":  newPushCase(keepers, "ada", files{".gitattributes": unionLines}),
		"other rule added":   newPushCase(attributes, "ada", files{".gitattributes": unionLines + "* filter=x\n"}, ".gitattributes: this file governs"),
		"union line removed": newPushCase(attributes, "ada", files{".gitattributes": format.UnionAttributes[1]}, ".gitattributes: this file governs"),
	})
}

func TestPusherIdentity(t *testing.T) {
	t.Parallel()
	cases := map[string]pushCase{}
	for _, c := range []struct{ account, author, expected string }{
		{"", "ada", `main: the pusher is missing: nova.bus.pusherEnv names the variable "ACCOUNT"`},
		{"zed", "ada", `main: the pusher "zed" is not a sender or keeper`},
		{"cy", "ada", `README.md: wrong pusher: .* claims ada@example.com, and the account "cy" is cy@example.com`},
		{"Ada", "ada", ""}, {"kim@example.com", "kim", ""}, {"bo", "kim", ""}, {"bo", "cy", ""},
		{"bo", "bo", "README.md: wrong pusher"},
	} {
		push := newPushCase(keeperKim, c.author, files{"README.md": ""})
		push.account, push.serverConfig = c.account, "[nova \"bus\"]\npusherEnv = ACCOUNT\n[nova \"account.bo\"]\nemail = kim@example.com\nemail = cy@example.com\n"
		if c.expected != "" {
			push.expected = []string{c.expected}
		}
		cases[c.account+" pushes "+c.author] = push
	}
	runPushCases(t, cases)
}

func TestPushedRoster(t *testing.T) {
	t.Parallel()
	editRoster := func(pairs ...string) files { return files{"participants.json": replaceAll(testbus.Roster, pairs...)} }
	const dropsName = "participants.json: it removes or reassigns a name .*"
	runPushCases(t, map[string]pushCase{
		"owner removed":      newPushCase(nil, "ada", editRoster("from-bo", "from-x"), "participants.json: it leaves from-bo with no owner; keep the entry of Bo", dropsName),
		"alias removed":      newPushCase(nil, "ada", editRoster("Bo Quill", "Quill", `"Bo"`, `"Bob"`), dropsName+`from-ada/1.md: To: names "Bo Quill"`),
		"lanes swapped":      newPushCase(nil, "ada", editRoster("from-bo", "from-cy", "from-cy", "from-bo"), dropsName+"wrong lane"),
		"renamed with alias": newPushCase(nil, "ada", editRoster(`{"name": "Cy"`, `{"name": "Cyrus", "aliases": ["Cy"]`)),
		"unused name":        newPushCase(nil, "ada", editRoster("Dana", "Eve")),
		"notes updated in the same push": {
			existing: files{"participants.json": replaceAll(testbus.Roster, "Bo Quill", "Quill"), "from-ada/1.md": formatNote("ada", 1, "To: Quill")},
			commits:  []testCommit{{"ada", editRoster()}, {"ada", files{"from-ada/1.md": formatNote("ada", 1, "To: Bo")}}},
		},
	})
}

func TestPushedEdits(t *testing.T) {
	t.Parallel()
	const edited = "from-bo/2.md: the body of a delivered note is changed"
	bo2, bo3, bo4 := formatNote("bo", 2), formatNote("bo", 3), formatNote("bo", 4)
	keepers := files{".novaconfig": formatKeepers("kim", "ada")}
	misplaced, duplicated := files{".novaconfig": formatKeepers("ada"), "from-ada/3.md": bo3}, files{"from-bo/3.md": bo3, "from-bo/4.md": bo3}
	cases := map[string]pushCase{
		"keeper's own note":      newPushCase(keepers, "ada", files{"from-ada/1.md": formatNote("ada", 1, "To: Bo Quill") + "more"}, "from-ada/1.md: the body"),
		"redaction":              newPushCase(keepers, "ada", files{"from-bo/2.md": replaceAll(bo2, "Text", "[redacted]", "note 2", "[redacted]")}),
		"keeper after the owner": {existing: keepers, commits: []testCommit{{"bo", files{"from-bo/2.md": bo2 + "a"}}, {"kim", files{"from-bo/2.md": bo2 + "b"}}}, expected: []string{edited}},
		"line endings":           newPushCase(nil, "bo", files{"from-bo/2.md": replaceAll(bo2, "\n", "\r\n")}),
		"undelivered note":       {commits: []testCommit{{"bo", files{"from-bo/3.md": bo3}}, {"bo", files{"from-bo/3.md": bo3 + "more"}}}},
		"move":                   newPushCase(misplaced, "ada", files{"from-ada/3.md": deleted, "from-bo/3.md": bo3}),
		"move with an edit":      newPushCase(misplaced, "ada", files{"from-ada/3.md": deleted, "from-bo/3.md": bo3 + "more"}, "from-bo/3.md: the body"),
		"duplicate id replaced":  newPushCase(duplicated, "bo", files{"from-bo/4.md": replaceAll(bo3, "0003", "0004")}),
		"id given to another note": newPushCase(duplicated, "bo",
			files{"from-bo/3.md": replaceAll(bo3, "0003", "0013"), "from-bo/4.md": replaceAll(bo3, "0003", "0014"), "from-bo/5.md": replaceAll(bo4, "0004", "0003")}, "from-bo/5.md: the Subject"),
	}
	for part, text := range map[string]string{
		"body": bo2 + "more", "title": "# Title\n" + bo2, "From:": replaceAll(bo2, "From: bo", "From: bo (for Ada)"), "To:": formatNote("bo", 2, "To: Ada"),
		"Cc:": "Cc: Ada\n" + bo2, "Date:": "Date: now\n" + bo2, "Subject:": replaceAll(bo2, "note", "other"), "Kind:": "Kind: receipt\n" + bo2, "Re:": "Re: ada-000000000001\n" + bo2,
	} {
		cases[part] = newPushCase(keepers, "bo", files{"from-bo/2.md": text}, "from-bo/2.md: the "+part)
	}
	runPushCases(t, cases)
}
