package handlers

import (
	"slices"

	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/dispatch"
	"github.com/refnudge/refnudge/internal/match"
)

// disclosed is the part of a receipt that a named hook's team may see.
func disclosed(receipt dispatch.Receipt) dispatch.Receipt {
	whole, part := receipt, *receipt.Delivery
	part.Targets = slices.DeleteFunc(slices.Clone(part.Targets), func(t match.Target) bool { return t.Withheld })
	part.Decisions = slices.DeleteFunc(slices.Clone(part.Decisions), match.Decision.Withheld)
	part.NearMisses -= part.WithheldMisses
	receipt.Delivery, receipt.Steps = &part, nil
	for i, step := range whole.Steps {
		if !whole.Targets[i].Withheld {
			receipt.Steps = append(receipt.Steps, step)
		}
	}
	if len(receipt.Steps) == 0 && len(part.Targets) > 0 {
		// Steps are known only for the first targets, and all of those were withheld.
		receipt.Steps = []delivery.Step{delivery.Pending}
		if part.DryRun {
			receipt.Steps[0] = delivery.WouldRefresh
		}
	}
	return receipt
}
