package analyzers_test

import (
	"log"
	"os"
	"testing"
)

// TestMain drops the libraries' deprecations and logs, whose thousands of lines
// would bury a failure. Panics and race reports do not go through os.Stderr.
func TestMain(m *testing.M) {
	nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		log.Fatal(err)
	}
	os.Stderr = nowhere
	log.SetOutput(nowhere)
	m.Run()
}
