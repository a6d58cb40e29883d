package failure

import (
	"slices"
	"strings"
)

// MostNarrowed is how many failing tests a narrowed command names.
const MostNarrowed = 6

var (
	plainCommand = pattern(`^[\w@%+=:,./ -]+$`)
	plainName    = pattern(`^\w[\w:./-]*$`)
	pytest       = pattern(`^(\w+=\S* )*(\S*python[\d.]* (-\w+ )*-m )?(\S*/)?pytest( |$)`)
	unittest     = pattern(`^(\w+=\S* )*\S*python[\d.]* (-\w+ )*-m unittest( |$)`)
	goTest       = pattern(`^(\w+=\S* )*go test( |$)`)
	nodeTest     = pattern(`^node( -\S+)* --test( -\S+)*`)
	takesFiles   = pattern(`^(npx |node_modules/\.bin/)(jest|vitest run|tape)( -\S+)*`)
)

// Narrow returns a form of command that runs only some of the failing tests,
// or "" if it knows none. Files are those tests' files. Whatever it adds comes
// from the output, so it takes only plain words, and none that is an option.
func (r Report) Narrow(command string, files []string) string {
	files = plain(files)
	var names, ids []string
	for _, t := range r.Tests {
		names = append(names, t.Name)
		id, _, _ := strings.Cut(t.ID, "[")
		ids = append(ids, id)
	}
	names, ids = plain(names), plain(ids)
	// A quoted pattern of files is replaced like any other.
	if r.Broken || !plainCommand().MatchString(command) && !takesFiles().MatchString(command) || strings.ContainsAny(command, ";&|\n") {
		return ""
	}
	if runner := nodeTest().FindString(command) + takesFiles().FindString(command); runner != "" && len(files) > 0 {
		return runner + " " + strings.Join(files, " ")
	}
	switch {
	case len(names) == 0:
		return ""
	case pytest().MatchString(command) && len(ids) > 0:
		return withoutPaths(command, r.Tests) + " --tb=short " + strings.Join(ids, " ")
	case unittest().MatchString(command):
		return command + " -k " + strings.Join(names, " -k ")
	case goTest().MatchString(command):
		if packages := plain(r.packages); len(packages) > 0 {
			command = strings.Replace(command, "./...", strings.Join(packages, " "), 1)
		}
		return command + " -vet=off -run '^(" + strings.Join(names, "|") + ")$'"
	case command == "cargo test" || command == "cargo test --workspace":
		return command + " -- " + strings.Join(names, " ")
	case strings.HasPrefix(command, "mvn ") && r.Tests[0].Class != "":
		return command + " -Dtest=" + r.Tests[0].Class
	}
	return ""
}

func plain(words []string) (kept []string) {
	for _, word := range words {
		if len(kept) < MostNarrowed && plainName().MatchString(word) && !slices.Contains(kept, word) {
			kept = append(kept, word)
		}
	}
	return kept
}

// withoutPaths drops the arguments that select tests, which pytest would add to those named.
func withoutPaths(command string, tests []Test) string {
	runner := pytest().FindString(command)
	args := slices.DeleteFunc(strings.Fields(command[len(runner):]), func(arg string) bool {
		return arg == "." || strings.HasSuffix(arg, ".py") || strings.HasPrefix(tests[0].File, strings.TrimSuffix(arg, "/")+"/")
	})
	return strings.Join(append(strings.Fields(runner), args...), " ")
}
