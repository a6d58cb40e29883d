package intent

import "testing"

func TestOf(t *testing.T) {
	for want, prompts := range map[Kind][]string{
		Words: {
			"Hello", "Keep going", "Stop.", "Write a haiku", "What does add() do?", "How do I fix a merge conflict?", "Explain the bug in a.py",
			"The test of add fails. Should it sum?", "Keep in mind that cart.py is generated.", "Show me how to refactor cart.py",
			"Make a list of the files here.", "Write a summary of README.md", "Make sure that you understand cart.py",
			"Find the bug and suggest a fix.", "Review cart.py, but don’t change anything.", "Read rates.py and tell me the northern rate.",
			"When does the cache expire?", "When the cache is full, what does put() drop?", "I need a recipe for soup.", "Behebe den Fehler.",
			"Read main.go and write a summary.", "Rewrite cart.py, but don't change any files.",
		},
		Vague: {
			"Write a function that reverses a string.", "Fix this:\n```py\nprint('a'\n```", "add() returns the wrong sum", "The tests fail.",
			"Implement quicksort in Python.", "Add 2 and 3.", "Use the browser to find the opening hours.",
			"Get the version number from package.json.", "Use grep to count the TODOs in the repo.", "Look into cart.py and tell me what it does.",
		},
		Revision: {
			"Raise MaxUsers to 250.", "On staging, raise the pool size to 20 and turn debug off.", "Make it shorter.", "I need a join_by function.",
			"Make it alert from 95% full, without changing anything for the other machines.", "Add a power operator to the formulas.",
		},
		Change: {
			"Fix it", "Can you fix the bug?", "Why does it fail? Fix the test run.", "Write hello.py", "Tags repeat. Can you sort that out?",
			"Keep 3 days in a.conf.", "Keep logs for a week; see app.conf.", "Fix the bug without changing any tests.", "Implement the function in stack.js",
			"I need a slug function in text.py.", "The test of add fails. It should sum.", "top.sh ranks 9 above 100. It should sort numbers.",
			"Switch the build from C99 to C11.", "When the list is empty, mean() in stats.py crashes. It should return 0.",
			"Set TIMEOUT to 60. Do not modify any files other than settings.py.", "Set TIMEOUT to 60 in a.py and show me the diff.", "Get the tests to pass.",
			"Fix the suggest function in cart.py.", "Do a refactor of cart.py to remove the globals.", "Use a set instead of a list in cart.py.",
		},
	} {
		for _, prompt := range prompts {
			if got := Of(prompt); got != want {
				t.Errorf("Of(%q) = %d, want %d", prompt, got, want)
			}
		}
	}
}

func TestDictates(t *testing.T) {
	for prompt, want := range map[string]bool{"Set the port to 80.": true, "Add a total() method.": true, "Fix total().": false, "Change it, the sum is wrong.": false} {
		if Dictates(prompt) != want {
			t.Errorf("%q: want %v", prompt, want)
		}
	}
}

func TestStates(t *testing.T) {
	for prompt, want := range map[string]bool{
		"Saving reports success, but the list is empty afterwards.": true,
		"Good morning!": false,
		"Read rates.py and tell me the northern rate.": false,
		"The list is empty afterwards, is that right?": false,
		"Write a haiku about a cat in the rain.":       false,
	} {
		if States(prompt) != want {
			t.Errorf("%q: want %v", prompt, want)
		}
	}
}

func FuzzOf(f *testing.F) {
	f.Add("Why does it fail? Fix a.py.\n```go\nx\n```")
	f.Fuzz(func(t *testing.T, prompt string) {
		if kind := Of(prompt); kind != Words && WordsOnly(prompt) {
			t.Errorf("%q rules out a change, but is of kind %d", prompt, kind)
		}
	})
}
