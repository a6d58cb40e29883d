package modeltest

import (
	"os"
	"testing"
)

// RunInEmptyHome runs a package's tests away from the user's settings and sessions.
func RunInEmptyHome(m *testing.M) {
	home, err := os.MkdirTemp("", "pipit")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		if err := os.Setenv(name, home); err != nil {
			panic(err)
		}
	}
	m.Run()
}
