package server

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The worker could not run a goroutine or a timer of the application's, and no platform may show through.
func TestTheApplicationKnowsNoPlatform(t *testing.T) {
	const format = `{{join .Deps "\n"}}{{range .GoFiles}}{{"\n"}}{{$.Dir}}/{{.}}{{end}}`
	output, err := exec.Command("go", "list", "-f", format, ".", "../channels/...", "../driver", "../platform").Output()
	if err != nil {
		t.Fatal(err)
	}
	platforms := regexp.MustCompile(`^(github.com/channelbar/channelbar/(native|worker|wasm)|github.com/syumai|syscall/js|modernc.org|os/exec)`)
	for line := range strings.SplitSeq(string(output), "\n") {
		if platforms.MatchString(line) {
			t.Errorf("the application depends on %s", line)
		}
		if strings.HasSuffix(line, ".go") {
			checkRunsAnywhere(t, line)
		}
	}
}

func checkRunsAnywhere(t *testing.T, path string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	clock := regexp.MustCompile(`^time\.(Now|Since|Until|Sleep|After|AfterFunc|NewTimer|NewTicker)$`)
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.GoStmt:
			t.Errorf("%s starts a goroutine", path)
		case *ast.FuncDecl:
			if node.Name.Name == "init" && node.Recv == nil {
				t.Errorf("%s has an init function", path)
			}
		case *ast.SelectorExpr:
			if name := types.ExprString(node); clock.MatchString(name) {
				t.Errorf("%s calls %s", path, name)
			}
		}
	}
}
