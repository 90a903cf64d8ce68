package argocd

import (
	"slices"
	"strconv"
)

// status is an object's on the wire, with the fields of both kinds.
type status struct {
	Failures []condition `json:"conditions"`
	Sync     struct {
		Status string `json:"status"`
		revisions
	} `json:"sync"`
	Health struct {
		Status string `json:"status"`
	} `json:"health"`
	OperationState struct {
		Phase   string `json:"phase"`
		Message string `json:"message"`
		Asked   struct {
			Sync revisions `json:"sync"`
		} `json:"operation"`
		Result revisions `json:"syncResult"`
	} `json:"operationState"`
	SourceHydrator struct {
		CurrentOperation struct {
			Phase string `json:"phase"`
		} `json:"currentOperation"`
	} `json:"sourceHydrator"`
	Steps []step `json:"applicationStatus"`
}

// revisions has one field set, by whether the Application has several sources.
type revisions struct {
	Revision  string   `json:"revision"`
	Revisions []string `json:"revisions"`
}

type step struct {
	Application string `json:"application"`
	Step        string `json:"step"`
}

type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Message string `json:"message"`
}

const syncError = "SyncError"

func (r revisions) all() []string {
	all := r.Revisions
	if len(all) == 0 && r.Revision != "" {
		all = []string{r.Revision}
	}
	for i := range all {
		all[i] = clip(all[i], maxWord)
	}
	return all
}

func (s *status) operation(underWay bool) Operation {
	last, compared := &s.OperationState, s.Sync.all()
	operation := Operation{
		Phase: clip(last.Phase, maxWord), UnderWay: underWay || last.Phase == "Running" || last.Phase == "Terminating",
		Current: len(compared) > 0 && (slices.Equal(last.Result.all(), compared) || slices.Equal(last.Asked.Sync.all(), compared)),
	}
	if last.Phase != "Succeeded" {
		operation.Message = clip(last.Message, maxFailure)
	}
	return operation
}

func (s *status) steps() map[string]int {
	if len(s.Steps) == 0 {
		return nil
	}
	steps := map[string]int{}
	for _, listed := range s.Steps {
		// An Application that no step selects has -1.
		if number, _ := strconv.Atoi(listed.Step); number > 0 {
			steps[clip(listed.Application, maxWord)] = number
		}
	}
	return steps
}

// failed reports whether it says that Argo CD could not work out what to deploy.
func (c condition) failed() bool {
	// An Application's conditions have no status: to be there is to be true.
	return (c.Type == "ErrorOccurred" && c.Status == "True") || c.Type == "ComparisonError" || c.Type == "InvalidSpecError"
}
