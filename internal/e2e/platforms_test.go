package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"gitnova/internal/scripttest"
)

// Type checking finds what a cross-build would, without compiling every dependency again.
func TestSourceTypeChecksOnOtherPlatforms(t *testing.T) {
	t.Parallel()
	for _, operatingSystem := range []string{"darwin", "windows"} {
		t.Run(operatingSystem, func(t *testing.T) {
			loaded, err := packages.Load(&packages.Config{
				Mode:      packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes,
				Dir:       scripttest.Root(),
				Env:       append(os.Environ(), "GOOS="+operatingSystem, "CGO_ENABLED=0"),
				ParseFile: parseWithoutDependencyBodies,
			}, "./cmd/...")
			scripttest.RequireNoError(t, err)
			packageCount := 0
			for loadedPackage := range packages.Postorder(loaded) {
				if strings.HasPrefix(loadedPackage.PkgPath, "gitnova/") {
					packageCount++
					for _, problem := range loadedPackage.Errors {
						t.Error(problem)
					}
				}
			}
			if packageCount == 0 {
				t.Error("no package was loaded")
			}
		})
	}
}

// parseWithoutDependencyBodies drops the function bodies of files outside the project,
// which no importer depends on.
func parseWithoutDependencyBodies(files *token.FileSet, path string, source []byte) (*ast.File, error) {
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil || strings.HasPrefix(path, scripttest.Root()+string(filepath.Separator)) {
		return file, err
	}
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
	return file, nil
}
