package config

import "time"

// Guide shapes guided repair, in which pipit chooses the steps.
type Guide struct {
	Samples      int           `name:"samples" default:"8" doc:"how many times the model may rewrite one place; three times as many for a stub or new code that has a failing test"`
	Suspects     int           `name:"suspects" default:"6" doc:"how many places to try"`
	Coverage     bool          `name:"coverage" default:"true" doc:"run the tests once more, recording their lines, to tell many suspects apart (Python, Node.js and Go)"`
	LineSamples  bool          `name:"line-samples" default:"true" doc:"also have the model write each line of a place anew, without seeing it"`
	SmallEdits   int           `name:"small-edits" default:"60" doc:"how many guesses at one faulty line to test for each suspect, with no model; 0 is none"`
	TestTimeout  time.Duration `name:"test-timeout" doc:"how long one run of the tests may take; 0 scales it to their normal time"`
	SecondChance bool          `name:"second-chance" default:"true" doc:"try guided repair when an unattended run would end with --verify failing"`
}
