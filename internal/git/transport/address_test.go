package transport

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitnova/internal/scripttest"
)

// newFakeSSH creates an ssh replacement that records its arguments, one per line.
func newFakeSSH(t *testing.T, name string) (program string, takeArguments func() string) {
	program = filepath.Join(t.TempDir(), name)
	requireNoError(t, os.WriteFile(program, []byte("#!/bin/sh\ncase \" $* \" in *\" -G \"*) exit; esac\nprintf '%s\\n' \"$@\" >\"$0.args\"\n"), 0o755))
	return program, func() string {
		args, _ := os.ReadFile(program + ".args")
		_ = os.Remove(program + ".args")
		return string(args)
	}
}

func TestSSHArgumentsMatchGit(t *testing.T) {
	directory := newRepo(t, "protocol.version", "0")
	for _, name := range []string{"ssh", "wrapper", "TortoisePlink.exe"} {
		program, takeArguments := newFakeSSH(t, name)
		t.Setenv("GIT_SSH", program)
		for _, address := range []string{
			"host:bus.git", "ada@host:/srv/bus.git", "host:~bo/bus", "host:it's a bus!; $(x)", "[host:22]:bus", "ada@[::1]:bus", "[ada@host:22]:a:b",
			"ssh://host/srv/bus", "ssh://ada@host:2222/srv/a%20b", "ssh://host/~/bus", "ssh://host:/bus", "ssh://[::1]:22/bus",
			"ssh://ada@[::1]/bus", "git+ssh://host/bus", "ssh+git://a@b@host/bus[1]",
			"ssh://-oProxyCommand=x/bus", "host:-bus", "ssh://host",
		} {
			scripttest.Exec(t, directory, "git", "ls-remote", "--", address)
			expected := takeArguments()
			if _, err := readRemoteTip(t, directory, address); err == nil {
				t.Fatalf("%s: expected an error", address)
			}
			if actual := takeArguments(); actual != expected {
				t.Errorf("%s %s: actual %q, expected %q", name, address, actual, expected)
			}
		}
	}
}

func TestSSHCommandPrecedenceMatchesGit(t *testing.T) {
	program, takeArguments := newFakeSSH(t, "ssh")
	directory := newRepo(t, "core.sshCommand", program+" from-config", "remote.origin.url", "host:bus", "remote.origin.uploadpack", "/opt/upload")
	t.Setenv("GIT_SSH", "false")
	for _, expected := range []string{"from-config", "from-environment"} {
		_, _ = readRemoteTip(t, directory, "origin")
		if actual := takeArguments(); actual != expected+"\n-o\nSendEnv=GIT_PROTOCOL\nhost\n/opt/upload 'bus'\n" {
			t.Errorf("actual %q, expected %s", actual, expected)
		}
		t.Setenv("GIT_SSH_COMMAND", program+" from-environment")
	}
}

func TestRemoteURLsMatchGit(t *testing.T) {
	rules := []string{
		"url.https://long/.insteadOf", "short:", "url.https://longer/.insteadOf", "short:deep/",
		"url.ssh://push/.pushInsteadOf", "short:", "url.https://long/.insteadOf", "also:",
	}
	for _, settings := range [][]string{
		{"remote.origin.url", "short:bus"},
		{"remote.origin.url", "short:deep/bus"},
		{"remote.origin.url", "also:bus", "remote.origin.url", "/second"},
		{"remote.origin.url", "/first", "remote.origin.url", "short:bus"},
		{"remote.origin.url", "/first", "remote.origin.pushurl", "short:bus", "remote.origin.pushurl", "/third"},
	} {
		directory := newRepo(t, slices.Concat(rules, settings)...)
		fetch, push := openRemote(t, directory, "origin", false), openRemote(t, directory, "origin", true)
		actual := []string{fetch.url, push.url}
		for _, mirror := range push.ListMirrors() {
			actual = append(actual, mirror.url)
		}
		expected := strings.Fields(runGit(t, directory, "remote", "get-url", "origin") + " " + runGit(t, directory, "remote", "get-url", "--push", "--all", "origin"))
		if !slices.Equal(actual, expected) {
			t.Errorf("%v: actual %v, expected %v", settings, actual, expected)
		}
	}
}

func TestFetchURLIsThePrimaryPushURL(t *testing.T) {
	directory := newRepo(t, "remote.origin.url", "/bus", "remote.origin.pushurl", "/copy", "remote.origin.pushurl", "/bus")
	if push := openRemote(t, directory, "origin", true); push.url != "/bus" || len(push.ListMirrors()) != 1 || push.ListMirrors()[0].url != "/copy" {
		t.Errorf("pushes to %s, then %v", push.url, push.ListMirrors())
	}
}

func TestHTTPSettingURLMatchingMatchesGit(t *testing.T) {
	var settings []string
	for _, scope := range []string{
		"https://a.example.com/team/bus.", "https://ada@a.example.com/team.", "https://a.example.com/team/.", "https://A.example.com:443.",
		"https://*.example.com/team/bus/long.", "https://*.example.com.", "", "http://a.example.com:8080.",
	} {
		settings = append(settings, "http."+scope+"userAgent", "for "+scope)
	}
	directory := newRepo(t, settings...)
	all := openRemote(t, directory, "./x", false).repo.Config
	for _, address := range []string{
		"https://a.example.com/team/bus", "https://a.example.com/team/bus.git", "https://ada@a.example.com/team/x", "https://bo@a.example.com/team",
		"https://a.example.com/teams", "https://b.example.com/team/bus/long", "https://c.b.example.com/", "http://a.example.com/team",
		"http://a.example.com:8080/x", "https://a.example.com:444/team", "https://a.example.com/team/bus/long", "https://a.example.com.example.org/",
	} {
		parsed, login, err := parseURL(address)
		requireNoError(t, err)
		actual := selectHTTPSettings(all, parsed, login.Username(), true).Get("http.userAgent")
		if expected := runGit(t, directory, "config", "--get-urlmatch", "http.userAgent", address); strings.TrimSpace(actual) != expected {
			t.Errorf("%s: actual %q, expected %q", address, actual, expected)
		}
	}
}

func TestNoProxyList(t *testing.T) {
	for host, expected := range map[string]bool{"example.com": true, "a.Example.com": true, "badexample.com": false, "10.1.2.3": true, "11.1.2.3": false, "::1": true} {
		if actual := matchesNoProxy(".example.com, 10.0.0.0/8,::1", host); actual != expected {
			t.Errorf("%s: actual %t", host, actual)
		}
	}
}

func TestRedact(t *testing.T) {
	for address, expected := range map[string]string{
		"origin": "origin", "../a@b/bus": "../a@b/bus", "git@host:bus": "host:bus", "https://token@host/bus": "https://host/bus",
		"https://ada:a/b@c@host/bus?key=1": "https://host/bus", "ssh://ada:word@host:22/bus": "ssh://host:22/bus",
	} {
		if actual := Redact(address); actual != expected {
			t.Errorf("%s: actual %s, expected %s", address, actual, expected)
		}
	}
}

func FuzzAddress(f *testing.F) {
	for seed, isValid := range map[string]bool{"host:bus": true, "ssh://a@[::1]:22/~b": true, "[h:1]:p": true, "ssh://%2dx/y": false, "a/b?c#d": false, "]:[": true, "x::y": true} {
		if _, err := parseEndpoint(seed); (err == nil) != isValid {
			f.Errorf("parseEndpoint(%q): error %v, expected valid=%t", seed, err, isValid)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		getProtocol(text)
		if e, err := parseEndpoint(text); err == nil && (e.host[0] == '-' || e.path[0] == '-' || !isDigits(e.port)) {
			t.Errorf("%q gives ssh an option: %+v", text, e)
		}
		if actual := Redact("https://ada:" + text + "@host/bus"); actual != "https://host/bus" {
			t.Errorf("the password %q shows in %q", text, actual)
		}
		secrets{text + "x"}.redact(text)
	})
}
