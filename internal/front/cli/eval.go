package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/pipit/pipit/internal/eval"
	"github.com/pipit/pipit/internal/eval/agent"
	"github.com/pipit/pipit/internal/eval/record"
	evalreport "github.com/pipit/pipit/internal/eval/report"
	"github.com/pipit/pipit/internal/eval/scratch"
	"github.com/pipit/pipit/internal/eval/suite"
	"github.com/pipit/pipit/internal/front/show"
)

const maxRepeats = 1000

// evalFlags are those of pipit eval and its subcommands.
type evalFlags struct {
	eval.Options
	suite  string
	filter suite.Filter
	agents []string
	list   bool
}

func (a *app) evalCommand() *cobra.Command {
	f := &evalFlags{Options: eval.Options{TimeLimit: 10 * time.Minute}}
	cmd := a.evalRunCommand(f, "eval", "Measure pipit and other agents on a suite of tasks, with your model")
	cmd.Long = cmd.Short + `.
The same command goes on where it was stopped. --temperature, --top-p and --top-k
are forced on every agent, and --context-window is told to each.`
	cmd.Example = `  pipit eval                                  pipit, on its own 60 tasks
  pipit eval --agent peers --half test        beside pi, little-coder and Aider
  pipit eval --agent all --repeats 3          and without each group of its aids
  pipit eval --agent 'two=pipit --attempts 2' with settings of your own
  pipit eval --suite polyglot:DIR --tasks 'go-*'`
	flags := cmd.PersistentFlags()
	flags.StringVar(&f.filter.Half, "half", "", "only the tasks of this half: tune or test")
	flags.StringSliceVar(&f.filter.Patterns, "tasks", nil, "only the tasks whose names hold this text, or fit this pattern")
	cmd.PersistentPreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains([]string{"", "tune", "test"}, f.filter.Half) {
			return usageError{fmt.Errorf("--half is tune or test, not %q", f.filter.Half)}
		}
		return a.refuseAgentSettings()
	}
	cmd.AddCommand(a.evalRunCommand(f, "run", "Run the trials; the same as pipit eval"), a.evalCheckCommand(f), a.evalReportCommand(f))
	return cmd
}

// refuseAgentSettings refuses the flags that would seem to reach the agents, and do not.
func (a *app) refuseAgentSettings() error {
	shared := []string{"base-url", "ports", "api-key", "model", "context-window", "temperature", "top-p", "top-k", "outage-limit", "yes", "sandbox", "writable", "vram-gb"}
	for _, name := range slices.Sorted(maps.Keys(a.flags)) {
		if !slices.Contains(shared, name) && !strings.HasPrefix(name, "engine") {
			return usageError{fmt.Errorf("--%s is a setting of one agent: give it as --agent 'NAME=pipit --%s=%v'", name, name, a.flags[name])}
		}
	}
	return nil
}

func (f *evalFlags) addSuite(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.suite, "suite", "own", "own, a folder of .txtar tasks, polyglot:DIR or gaia:DIR")
}

// loadEval completes the options, except for the agents.
func (a *app) loadEval(f *evalFlags) (err error) {
	if f.Suite, f.Tasks, err = suite.Load(f.suite); err != nil {
		return err
	}
	if f.Tasks, err = f.filter.Select(f.Tasks); err != nil {
		return usageError{err}
	}
	cfg, err := a.config()
	if err != nil {
		return err
	}
	f.Config, f.Sandbox = cfg, a.flags["sandbox"] != "off"
	if a.flags["temperature"] != nil {
		f.Sampling.Temperature = cfg.Temperature
	}
	if a.flags["top-p"] != nil {
		f.Sampling.TopP = cfg.TopP
	}
	if a.flags["top-k"] != nil {
		f.Sampling.TopK = cfg.TopK
	}
	return nil
}

func (a *app) evalRunCommand(f *evalFlags, name, short string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: noArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return a.runEval(cmd.Context(), f)
	}}
	f.addSuite(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.agents, "agent", []string{"pipit"}, "an agent from --list; peers, ablations or all; or NAME=COMMAND. Repeat it for more")
	flags.StringArrayVar(&f.URLs, "base-url", nil, "the model server's URL; repeat it to share the trials among several")
	flags.IntVar(&f.Repeats, "repeats", 1, "how many trials of each task each agent gets")
	flags.Var((*timeFlag)(&f.TimeLimit), "time-limit", "how long an agent may work on one attempt")
	flags.StringVar(&f.Out, "out", "pipit-eval", "the folder for the results")
	flags.BoolVar(&f.Redo, "redo", false, "set aside all that these agents have in --out, and run them again")
	flags.BoolVar(&f.list, "list", false, "list the tasks and the agents")
	return cmd
}

func (a *app) runEval(ctx context.Context, f *evalFlags) (err error) {
	switch {
	case f.Repeats < 1 || f.Repeats > maxRepeats:
		return usageError{fmt.Errorf("--repeats is from 1 to %d", maxRepeats)}
	case f.TimeLimit < time.Second:
		return usageError{errors.New("--time-limit must be at least a second, as in --time-limit 2m")}
	}
	if f.Agents, err = agent.Parse(f.agents); err != nil {
		return usageError{err}
	}
	if err := a.loadEval(f); err != nil {
		return err
	} else if f.list {
		return a.listEval(f.Tasks)
	}
	console := a.newConsole(false)
	if f.Emit, f.Say = console.print, console.say; isTerminal(a.stdin) {
		f.Ask = console.ask
	}
	err = eval.Run(ctx, f.Options)
	if _, partly := errors.AsType[eval.Incomplete](err); err != nil && !partly {
		return err
	}
	if ctx.Err() != nil {
		console.say("Stopped. The same command, without any --redo, goes on from here.")
	}
	return errors.Join(err, a.reportEval(f.Out, nil, f.filter))
}

func (a *app) listEval(tasks []suite.Task) error {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "task\thalf\tlevel\tkind\tlanguage")
	for _, t := range tasks {
		level := strings.TrimLeft(fmt.Sprint(t.Level), "0")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", show.Safe(t.Name), cmp.Or(t.Half, "-"), cmp.Or(level, "-"), show.Safe(t.Kind), show.Safe(t.Language))
	}
	fmt.Fprintln(table, "\nagent\tcommand")
	for _, preset := range agent.Presets() {
		fmt.Fprintf(table, "%s\t%s\n", preset.Name, preset.Command())
	}
	return table.Flush()
}

func (a *app) evalCheckCommand(f *evalFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Test a suite with no model: reference solutions must pass, and untouched projects fail",
		Args:  noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.loadEval(f); err != nil {
				return err
			}
			sound := 0
			err := eval.Check(cmd.Context(), f.Tasks, scratch.Site{Sandbox: f.Sandbox, Writable: f.Config.Writable}, func(t suite.Task, fault error) {
				if fault == nil {
					sound++
					fmt.Fprintln(a.stdout, "ok  ", show.Safe(t.Name))
				} else {
					fmt.Fprintln(a.stdout, "FAIL", show.Safe(t.Name+": "+strings.ReplaceAll(fault.Error(), "\n", "\n     ")))
				}
			})
			if fmt.Fprintf(a.stdout, "%d of %d tasks are sound\n", sound, len(f.Tasks)); err == nil && sound < len(f.Tasks) {
				return exitCode(1)
			}
			return err
		},
	}
	f.addSuite(cmd)
	return cmd
}

func (a *app) evalReportCommand(f *evalFlags) *cobra.Command {
	var agents []string
	cmd := &cobra.Command{
		Use:   "report [DIR]",
		Short: "Sum up the trials in a folder, even while they run",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.reportEval(append(args, f.Out)[0], agents, f.filter)
		},
	}
	cmd.Flags().StringSliceVar(&agents, "agent", nil, "only these agents; the others are compared with the first")
	return cmd
}

func (a *app) reportEval(dir string, agents []string, filter suite.Filter) error {
	run, err := record.Read(dir)
	if err != nil {
		return err
	}
	r, err := evalreport.New(run, agents, filter)
	if err != nil {
		return err
	} else if len(r.Rows) == 0 {
		return fmt.Errorf("%s has no such trials yet", dir)
	}
	fmt.Fprint(a.stdout, show.Safe(r.String()))
	if err := r.Save(dir); err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, "\nSee", filepath.Join(dir, "report.html"), "and report.json")
	return nil
}
