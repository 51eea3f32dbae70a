package chain

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"gitnova/internal/govern/kernel"
	"gitnova/internal/govern/keys"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

var (
	key      = keys.FromSeed(bytes.Repeat([]byte{1}, 32))
	trustKey = Trust{Keys: keys.Trusted{key.ID: {Public: key.Public}}, Required: true}
)

func readVector(name string) []byte {
	return scripttest.Must(os.ReadFile(filepath.Join(scripttest.Root(), "testdata/govern/vectors", name)))
}

func newAllow() *Entry {
	return new(NewReceipt(kernel.Decision{Verdict: kernel.Allow, ReasonCodes: []string{"SAFE_READ"}}, "2026-01-01T00:00:00Z"))
}

func openTestLog(t *testing.T, log, anchor []byte) (*Log, Config) {
	dir := t.TempDir()
	config := Config{Path: filepath.Join(dir, "log"), AnchorPath: filepath.Join(dir, "anchor"), Key: key, LongRunning: true}
	if err := errors.Join(os.WriteFile(config.Path, log, 0o600), os.WriteFile(config.AnchorPath, anchor, 0o600)); err != nil {
		t.Fatal(err)
	}
	l := NewLog(config)
	t.Cleanup(l.Close)
	return l, config
}

func requireVerified(t *testing.T, config Config) *Report {
	t.Helper()
	snapshot := scripttest.Must(OpenSnapshot(t.Context(), config.Path, config.AnchorPath))
	defer snapshot.Close()
	report := scripttest.Must(Verify(t.Context(), snapshot.Log, snapshot.Anchor, trustKey))
	if !report.OK() {
		t.Fatal(report.FormatSummary())
	}
	return report
}

// buildLog makes a valid signed log with any text in its free fields.
func buildLog(t *rapid.T) (log [][]byte, anchor []byte) {
	var last Entry
	for i := range rapid.IntRange(2, 6).Draw(t, "entries") {
		issuedAt := rapid.StringN(1, 8, -1).Draw(t, "time")
		e := NewReceipt(kernel.Decision{
			Verdict: rapid.SampledFrom([]string{kernel.Allow, kernel.Deny, kernel.Await}).Draw(t, "verdict"),
			Hash:    "d", PolicyHash: "p", ProposalHash: "q", ReasonCodes: []string{rapid.StringN(1, 8, -1).Draw(t, "reason")},
		}, issuedAt)
		if last.Verdict == kernel.Allow && rapid.Bool().Draw(t, "outcome") {
			e = scripttest.Must(Outcome{DecisionID: last.ID, Status: Completed, RequestSHA256: DigestPrefix + strings.Repeat("a", 64)}.BuildEntry(issuedAt))
		}
		e.Link(last.ID, key)
		last, log = e, append(log, e.appendJSON(nil))
		anchor = append(newAnchor(i+1, e.ID, key).appendJSON(anchor), '\n')
	}
	return log, anchor
}

var stringValue = regexp.MustCompile(`":\[?"((?:[^"\\]|\\.)+)"`)

func corruptLog(t *rapid.T, log [][]byte) [][]byte {
	i := rapid.IntRange(0, len(log)-1).Draw(t, "entry")
	value := rapid.SampledFrom(stringValue.FindAllSubmatchIndex(log[i], -1)).Draw(t, "field")
	offset := rapid.IntRange(value[2], value[3]-1).Draw(t, "byte")
	switch rapid.IntRange(0, 6).Draw(t, "kind") {
	case 0:
		return slices.Delete(log, i, i+1)
	case 1:
		return slices.Insert(log, i, log[i])
	case 2:
		j := (i + 1) % len(log)
		log[i], log[j] = log[j], log[i]
	case 3:
		log[i] = slices.Insert(log[i], offset, 'x')
	case 4:
		log[i] = slices.Delete(log[i], value[2], value[3])
	case 5:
		log[i] = slices.Replace(log[i], value[2]-1, value[3]+1, []byte("null")...)
	default:
		flip := rapid.ByteMin(1).Draw(t, "bits")
		if flip == 0x20 && bytes.ContainsRune(log[i][value[2]:value[3]], '\\') {
			flip = 1 // \u001F is \u001f
		}
		log[i][offset] ^= flip
	}
	return log
}

func TestEveryCorruptionIsDetected(t *testing.T) {
	rounds := 5
	if testing.Short() {
		rounds = 1
	}
	rapid.Check(t, func(t *rapid.T) {
		for range rounds {
			log, anchor := buildLog(t)
			passes := func(trust Trust) bool {
				report, err := Verify(t.Context(), bytes.NewReader(bytes.Join(log, []byte("\n"))), bytes.NewReader(anchor), trust)
				return err == nil && report.OK()
			}
			if !passes(Trust{ownKey: &key.Public, newestOnly: true}) {
				t.Fatal("the valid log fails verification")
			}
			signatureSuffix := regexp.MustCompile(`,"key_id".*`)
			before := signatureSuffix.ReplaceAll(bytes.Join(log, []byte("\n")), nil)
			log = corruptLog(t, log)
			hashedField := !bytes.Equal(before, signatureSuffix.ReplaceAll(bytes.Join(log, []byte("\n")), nil))
			if passes(trustKey) || hashedField && passes(Trust{}) {
				t.Fatalf("the corrupted log passes verification:\n%s", bytes.Join(log, []byte("\n")))
			}
		}
	})
}

// A writer cannot verify a missing signature or another key's, but verify-log still must.
func TestAppendsDoNotHideCorruption(t *testing.T) {
	for name, corrupt := range map[string]func([]byte) []byte{
		"a signature":             func(b []byte) []byte { return bytes.Replace(b, []byte("ed25519:e7"), []byte("ed25519:e8"), 1) },
		"every key id":            func(b []byte) []byte { return bytes.ReplaceAll(b, []byte(key.ID), []byte("key:other")) },
		"first signature removed": func(b []byte) []byte { return bytes.Replace(b, signaturePattern.Find(b), nil, 1) },
		"all signatures removed":  func(b []byte) []byte { return signaturePattern.ReplaceAll(b, nil) },
	} {
		log := readVector("receipts.jsonl")
		head := scripttest.Must(Verify(t.Context(), bytes.NewReader(log), nil, Trust{})).Head
		log = corrupt(log)
		for range newestSignatureCount {
			e := newAllow()
			e.Link(head, key)
			head, log = e.ID, append(e.appendJSON(log), '\n')
		}
		_, config := openTestLog(t, log, readVector("anchor.jsonl"))
		config.LongRunning = false
		command := NewLog(config)
		err := command.Append(newAllow())
		command.Close()
		r := scripttest.Must(Verify(t.Context(), bytes.NewReader(scripttest.Must(os.ReadFile(config.Path))), nil, trustKey))
		if err != nil || r.OK() || r.Findings[0].First != 1 {
			t.Errorf("%s: append error %v, findings %v", name, err, r.Findings)
		}
	}
}

// A crash stops an append after some byte of the entry or of its anchor.
func TestEveryCrashIsRecoverable(t *testing.T) {
	entries, anchors := bytes.SplitAfter(readVector("receipts.jsonl"), []byte("\n")), bytes.SplitAfter(readVector("anchor.jsonl"), []byte("\n"))
	for _, reported := range []int{0, 2} {
		log, anchor := bytes.Join(entries[:reported], nil), bytes.Join(anchors[:reported], nil)
		entry, record := entries[reported], anchors[reported]
		for _, written := range []int{0, 1, 300, len(entry) - 2, len(entry) - 1, len(entry), len(entry) + 1, len(entry) + len(record) - 2, len(entry) + len(record) - 1} {
			l, config := openTestLog(t, slices.Concat(log, entry[:min(written, len(entry))]), slices.Concat(anchor, record[:max(0, written-len(entry))]))
			l.config.LongRunning = false
			err := l.Append(newAllow())
			if errors.Is(err, ErrTornWrite) {
				if truncations := scripttest.Must(l.Repair()); len(truncations) != 1 || len(scripttest.Must(os.ReadFile(truncations[0].BackupPath))) != truncations[0].Bytes+1 {
					t.Errorf("cuts: %v", truncations)
				}
				err = l.Append(newAllow())
			}
			if err != nil {
				t.Fatalf("after %d entries and %d bytes: %v", reported, written, err)
			}
			if r := requireVerified(t, config); r.AnchorCovers != r.Entries || !bytes.HasPrefix(scripttest.Must(os.ReadFile(config.Path)), log) {
				t.Errorf("after %d entries and %d bytes: %+v", reported, written, r)
			}
		}
	}
}

func TestRepairKeepsAnAnchoredEntry(t *testing.T) {
	log := readVector("receipts.jsonl")
	l, config := openTestLog(t, log[:len(log)-10], readVector("anchor.jsonl"))
	if _, err := l.Repair(); err == nil || len(scripttest.Must(os.ReadFile(config.Path))) != len(log)-10 {
		t.Errorf("repair: %v", err)
	}
}

func TestOnlyACrashLeavesATornLine(t *testing.T) {
	const record = `{"a":"é\u00e9","b":[null,12]}`
	for end := 1; end < len(record); end++ {
		if !isTorn([]byte(record[:end])) || !isTorn([]byte(record[:end]+"\x00\x00")) {
			t.Errorf("%q is not torn", record[:end])
		}
	}
	for tail, expected := range map[string]bool{
		"\x00": true, record + "\x00": true,
		"": false, record: false, record + "\r" + record + "\r": false, record + record[:5]: false, "[" + record: false, "a note": false,
	} {
		if isTorn([]byte(tail)) != expected {
			t.Errorf("%q: expected %v", tail, expected)
		}
	}
}

var signaturePattern = regexp.MustCompile(`,"key_id":"[^"]*","signature":"[^"]*"`)

func TestAWriterVerifiesItsOwnSignatures(t *testing.T) {
	const length = 2 * newestSignatureCount
	// build signs each record and then calls mutate on it.
	build := func(mutate func(position int, e *Entry, a *Anchor)) (log, anchor []byte) {
		var previous string
		for position := 1; position <= length; position++ {
			e := newAllow()
			e.Link(previous, key)
			a := newAnchor(position, e.ID, key)
			mutate(position, e, a)
			previous, log, anchor = e.ID, append(e.appendJSON(log), '\n'), append(a.appendJSON(anchor), '\n')
		}
		return log, anchor
	}
	wrong := new(key.Sign([]byte("something else")))
	for name, test := range map[string]struct {
		spoil        func(int, *Entry, *Anchor)
		stopsCommand bool
	}{
		"history rewritten without the key": {func(_ int, e *Entry, _ *Anchor) { e.Signature = wrong }, true},
		"the rewrite's end under another key": {func(position int, e *Entry, _ *Anchor) {
			if e.Signature = wrong; position > 1 {
				e.KeyID = new("key:other")
			}
		}, true},
		"a late entry": {func(position int, e *Entry, _ *Anchor) {
			if position == length-newestSignatureCount+1 {
				e.Signature = wrong
			}
		}, true},
		"the last anchor record": {func(position int, _ *Entry, a *Anchor) {
			if position == length {
				a.Signature = wrong
			}
		}, true},
		"an old entry that later ones authenticate": {func(position int, e *Entry, _ *Anchor) {
			if position == 1 {
				e.Signature = wrong
			}
		}, false},
	} {
		log, anchor := build(test.spoil)
		service, config := openTestLog(t, log, anchor)
		if err := service.Check(); err == nil || !strings.Contains(err.Error(), badSignature) {
			t.Errorf("%s, a service: %v", name, err)
		}
		config.LongRunning = false
		command := NewLog(config)
		if err := command.Check(); (err != nil) != test.stopsCommand {
			t.Errorf("%s, a command: %v", name, err)
		}
		command.Close()
	}
}

func TestAnotherWriterStopsTheNextAppend(t *testing.T) {
	dropLast := func(text []byte) []byte { return text[:bytes.LastIndexByte(text[:len(text)-1], '\n')+1] }
	edit := func(path string, change func([]byte) []byte) error {
		return os.WriteFile(path, change(scripttest.Must(os.ReadFile(path))), 0o600)
	}
	for name, tamper := range map[string]func(Config) error{
		"same size and time": func(c Config) error {
			info := scripttest.Must(os.Stat(c.Path))
			err := edit(c.Path, func(b []byte) []byte { return bytes.Replace(b, []byte("2026"), []byte("2025"), 1) })
			return errors.Join(err, os.Chtimes(c.Path, info.ModTime(), info.ModTime()))
		},
		"old signature": func(c Config) error {
			return edit(c.Path, func(b []byte) []byte { return bytes.Replace(b, []byte("ed25519:e7"), []byte("ed25519:e8"), 1) })
		},
		"first signature stripped": func(c Config) error {
			return edit(c.Path, func(b []byte) []byte { return bytes.Replace(b, signaturePattern.Find(b), nil, 1) })
		},
		"all signatures stripped": func(c Config) error {
			strip := func(b []byte) []byte { return signaturePattern.ReplaceAll(b, nil) }
			return errors.Join(edit(c.Path, strip), edit(c.AnchorPath, strip))
		},
		"field added": func(c Config) error {
			return edit(c.Path, func(b []byte) []byte { return append([]byte(`{"note":"fine",`), b[1:]...) })
		},
		"anchor truncated": func(c Config) error { return edit(c.AnchorPath, dropLast) },
		"rollback of both": func(c Config) error { return errors.Join(edit(c.Path, dropLast), edit(c.AnchorPath, dropLast)) },
		"both deleted":     func(c Config) error { return errors.Join(os.Remove(c.Path), os.Remove(c.AnchorPath)) },
		"anchor deleted":   func(c Config) error { return os.Remove(c.AnchorPath) },
		"anchor emptied":   func(c Config) error { return os.Truncate(c.AnchorPath, 0) },
	} {
		l, config := openTestLog(t, readVector("receipts.jsonl"), readVector("anchor.jsonl"))
		if err := errors.Join(l.Append(newAllow()), tamper(config)); err != nil {
			t.Fatal(err)
		}
		if next, later := l.Append(newAllow()), l.Append(newAllow()); next == nil || later == nil {
			t.Errorf("%s: an append succeeded", name)
		}
	}
}

func TestWritersShareALog(t *testing.T) {
	first, config := openTestLog(t, nil, nil)
	second := NewLog(config)
	defer second.Close()
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			l, receipt := []*Log{first, second}[i%2], newAllow()
			err := l.Append(receipt)
			outcome := scripttest.Must(Outcome{DecisionID: receipt.ID, Status: Failed}.BuildEntry("now"))
			again := outcome
			if err = errors.Join(err, l.Append(&outcome)); err != nil || !errors.Is(l.Append(&again), ErrNoOpenAllow) {
				t.Errorf("writer %d: %v", i, err)
			}
		})
	}
	group.Wait()
	if r := requireVerified(t, config); r.Entries != 32 || r.OpenAllows != 0 || r.AnchorCovers != 32 {
		t.Errorf("%+v", r)
	}
}

func FuzzVerify(f *testing.F) {
	validLog, validAnchor := readVector("cases/rotated.jsonl"), readVector("cases/rotated.anchor.jsonl")
	if report := scripttest.Must(Verify(f.Context(), bytes.NewReader(validLog), bytes.NewReader(validAnchor), Trust{ownKey: &key.Public, newestOnly: true})); !report.OK() || report.Entries == 0 {
		f.Fatalf("the valid seed is rejected: %+v", report.Findings)
	}
	f.Add(validLog, validAnchor)
	f.Add(readVector("cases/torn.jsonl"), []byte(`{"count":0}`))
	f.Fuzz(func(t *testing.T, log, anchor []byte) {
		r, err := Verify(t.Context(), bytes.NewReader(log), bytes.NewReader(anchor), Trust{ownKey: &key.Public, newestOnly: true})
		if err == nil && (r.Decisions+r.Outcomes != r.Entries || r.AnchorCovers > r.Entries || r.OK() != (len(r.Findings) == 0)) {
			t.Fatalf("%+v", r)
		}
	})
}
