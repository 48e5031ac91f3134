package driver_test

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/driver"
)

// fallbackVariables are off in every test, so that none asks the public servers.
var fallbackVariables = []string{"KVAL_LINT_CATALOG", "KVAL_LINT_RELEASES"}

// cacheVariable is off too, so that none writes to the user's cache folder.
const cacheVariable = "KVAL_LINT_CACHE"

func TestMain(m *testing.M) {
	// This also runs in each program that a test starts, whatever environment it is given.
	for _, name := range append(fallbackVariables, cacheVariable) {
		if _, set := os.LookupEnv(name); !set {
			if err := os.Setenv(name, "off"); err != nil {
				log.Fatal(err)
			}
		}
	}
	testscript.Main(m, map[string]func(){
		"kval-lint":     func() { driver.Main(analyzers.All()...) },
		"team-lint":     Example,
		"careless-lint": func() { driver.Main(append(analyzers.All(), careless)...) },
	})
}

// TestScripts runs testdata/script, with the test binary acting as kval-lint.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "../testdata/script",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is "exits STATUS PROGRAM ARG...": exec, but for one exit status.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARG...")
	}
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
