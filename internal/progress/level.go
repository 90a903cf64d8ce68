package progress

import (
	"errors"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
)

// Level is how far a job waits for its commit. It is the value of --wait.
type Level string

// The levels.
const (
	Seen    Level = "seen"
	Synced  Level = "synced"
	Healthy Level = "healthy"
)

func (l *Level) String() string { return string(*l) }

// Type names the value in a command's help.
func (l *Level) Type() string { return "LEVEL" }

// Set takes the value from a command line.
func (l *Level) Set(value string) error {
	if *l = Level(value); *l != Seen && *l != Synced && *l != Healthy {
		return errors.New("use seen, synced or healthy")
	}
	return nil
}

// Standing is what an outcome means to a job that waits. The values are stable.
type Standing string

// The standings.
const (
	Failed  Standing = "failed"
	Pending Standing = "pending"
	// Manual never syncs by itself, so it is not waited for.
	Manual  Standing = "manual"
	Reached Standing = "reached"
)

func (l Level) judge(o Object) Standing {
	switch {
	case o.Deployed && l != Healthy, o.Word == controller.Healthy:
		return Reached
	case o.Word == controller.Failed, o.Degraded:
		return Failed
	case o.Word == controller.Seen && (l == Seen || o.Kind == argocd.ApplicationSet), o.Word == controller.OutOfSync && l == Seen:
		return Reached
	case o.Word == controller.OutOfSync && o.AtRest:
		return Manual
	default:
		return Pending
	}
}
