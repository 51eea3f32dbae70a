package signers

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gitnova/internal/scripttest"
)

// TestAgreesWithOpenSSH also verifies each case with ssh-keygen.
func TestAgreesWithOpenSSH(t *testing.T) {
	scripttest.RequireProgram(t, "ssh-keygen")
	dir := t.TempDir()
	scripttest.MustExec(t, dir, "sh", "-ec", `
		ssh-keygen -q -t ed25519 -N '' -f key; ssh-keygen -q -t rsa -b 2048 -N '' -f rsa; ssh-keygen -q -t ed25519 -N '' -f ca
		for name in ada bo; do cp key $name; cp key.pub $name.pub; ssh-keygen -q -s ca -I id -n $name@example.com $name.pub; done
		for key in key rsa ada-cert.pub bo-cert.pub; do printf text | ssh-keygen -q -Y sign -n git -f $key >$key.sig; done
		printf text | ssh-keygen -q -Y sign -n file -f key >file.sig`)
	read := func(name string) string { return scripttest.MustReadFile(t, dir, name) }
	keys := strings.NewReplacer("KEY", read("key.pub"), "RSA", read("rsa.pub"), "CA", read("ca.pub"))
	for _, c := range []struct {
		file, signature string
		good            bool
	}{
		{"# keys\n\nada@example.com\tKEY", "key", true},
		{"ada@example.com KEYada@example.com RSA", "rsa", true},
		{"ada@example.com RSA", "key", false},
		{"bo@example.com KEY", "key", false},
		{"ada@example.com KEY", "file", false},
		{"junk\nada@example.com KEY", "key", true},
		{`"bo@example.com,ada@example.com" KEY`, "key", true},
		{"*@example.co? KEY", "key", true},
		{"[a]da@example.com KEY", "key", false},
		{"*,!ada@* KEY", "key", false},
		{`ada@example.com namespaces="file,git" KEY`, "key", true},
		{`ada@example.com namespaces="file" KEY`, "key", false},
		{`ada@example.com valid-after="20260101Z",valid-before="202606011201Z" KEY`, "key", true},
		{`ada@example.com valid-before="20260601115959Z" KEY`, "key", false},
		{`ada@example.com valid-after="20260602Z" KEY`, "key", false},
		{`ada@example.com restrict KEY`, "key", false},
		{"* cert-authority CA", "ada-cert.pub", true},
		{"* cert-authority CA", "bo-cert.pub", false},
		{"* cert-authority KEY", "ada-cert.pub", false},
		{"* cert-authority KEY", "key", false},
		{"* CA", "ada-cert.pub", false},
	} {
		text := keys.Replace(c.file)
		list, _ := Parse(text)
		err := list.Verify([]byte("text"), read(c.signature+".sig"), "ada@example.com", time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC))
		scripttest.MustWriteFile(t, filepath.Join(dir, "allowed"), text)
		verify := exec.CommandContext(t.Context(), "ssh-keygen", "-Y", "verify", "-f", "allowed", "-I", "ada@example.com", "-n", "git",
			"-s", c.signature+".sig", "-Overify-time=20260601120000Z")
		verify.Dir, verify.Stdin = dir, strings.NewReader("text")
		if output, keygenErr := verify.CombinedOutput(); (err == nil) != c.good || (keygenErr == nil) != c.good {
			t.Errorf("%q with %s: expected valid=%t; Verify: %v; ssh-keygen: %s", c.file, c.signature, c.good, err, output)
		}
	}
}

func FuzzParse(f *testing.F) {
	const key = " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	for seed, expectedCount := range map[string]int{
		"a@b" + key: 1, `"a@b,!*" cert-authority,valid-after="20260101"` + key + "\r\n#\n": 1, `"`: 0, `\[* namespaces=` + key: 1,
	} {
		if list, lineErrors := Parse(seed); len(list) != expectedCount {
			f.Errorf("%q: expected %d signers, actual %d; errors: %v", seed, expectedCount, len(list), lineErrors)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		list, lineErrors := Parse(text)
		lineCount := 0
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				lineCount++
			}
		}
		if len(list)+len(lineErrors) != lineCount {
			t.Fatalf("%d signers and %d errors from %d lines", len(list), len(lineErrors), lineCount)
		}
		if list.HasKeyFor(text); list.Verify(nil, text, "a@b", time.Time{}) == nil {
			t.Fatal("the file's text verified as a signature")
		}
	})
}
