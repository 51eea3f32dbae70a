package gitcheck_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"gitnova/gitcheck"
)

// repository runs a shell script in a new temporary repository.
func repository(script string) (dir string, remove func()) {
	dir, err := os.MkdirTemp("", "gitcheck-")
	if err != nil {
		log.Fatal(err)
	}
	cmd := exec.Command("sh", "-ec", "git init -q\n"+script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, output)
	}
	return dir, func() { _ = os.RemoveAll(dir) }
}

func ExampleLinks() {
	dir, remove := repository(`
		echo '# Tides' > harbour.md
		echo 'See [the tides](harbour.md#tide).' > index.md
		git add .`)
	defer remove()

	report, err := gitcheck.Links(context.Background(), gitcheck.LinksOptions{Dir: dir})
	if err != nil {
		fmt.Println("could not run:", err)
	}
	for _, f := range report.Findings {
		fmt.Printf("%s:%d: %s should be %s\n", f.File, f.Line, f.Target, f.Suggestion)
	}
	// Output: index.md:1: harbour.md#tide should be harbour.md#tides
}

func ExampleGate() {
	dir, remove := repository(`
		echo '[old](gone.md)' > index.md
		git add . && git commit -qm first
		echo 'print(1)' > tidy.py
		git add tidy.py && rm tidy.py`)
	defer remove()

	report, err := gitcheck.Gate(context.Background(), gitcheck.GateOptions{Dir: dir})
	if err != nil {
		fmt.Println("could not run:", err)
	}
	for _, f := range report.Findings {
		fmt.Printf("%s: %s: %s\n", f.Check, f.File, f.Reason)
	}
	fmt.Println("already in HEAD:", report.Old)
	// Output:
	// nocode: tidy.py: code extension .py (floor list)
	// already in HEAD: 1
}

func ExampleKernel() {
	dir, remove := repository(`echo 'Keep the lamp lit.' > CORE.md && git add . && git commit -qm first`)
	defer remove()

	report, err := gitcheck.Kernel(context.Background(), gitcheck.KernelOptions{
		File: dir + "/CORE.md", Source: gitcheck.Revision("HEAD"), MaxTokens: 10, BytesPerToken: 3.8,
	})
	fmt.Println(report.Passed(), report.Tokens, err)
	// Output: true 5 <nil>
}
