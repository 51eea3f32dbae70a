package format

import (
	"slices"
	"strings"
	"testing"
)

func FuzzManifest(f *testing.F) {
	for _, name := range []string{"fix.patch", "a (1).txt", " résumé ", ".env.example", "log-12:30.txt"} {
		if problems := ValidateAttachments([]Attachment{{Name: name}}); problems != nil {
			f.Errorf("name %q is rejected: %v", name, problems)
		}
		f.Add("First.\n\nSecond.", name)
	}
	f.Fuzz(func(t *testing.T, body, name string) {
		if text, manifest := CutManifest(body); AppendManifest(text, manifest) != body {
			t.Errorf("CutManifest(%q) lost text", body)
		}
		expected := []Attachment{NewAttachment(name, []byte(body))}
		if ValidateAttachments(expected) != nil {
			return
		}
		if text, manifest := CutManifest(AppendManifest(body, expected)); text != body || !slices.Equal(manifest, expected) {
			t.Errorf("got %q and %v, expected %q and %v", text, manifest, body, expected)
		}
	})
}

func TestInvalidAttachmentNames(t *testing.T) {
	for _, name := range []string{"", ".", "..", ".. ", "../a", `..\a`, "/a", "C:a", "a\nb", "a\x00", "\xff", strings.Repeat("a", 256)} {
		manifest := []Attachment{NewAttachment(name, nil)}
		if _, parsed := CutManifest(AppendManifest("Text.", manifest)); ValidateAttachments(manifest) == nil || parsed != nil {
			t.Errorf("name %q is accepted", name)
		}
	}
}
