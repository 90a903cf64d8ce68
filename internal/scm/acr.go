package scm

import (
	"cmp"

	"github.com/refnudge/refnudge/internal/event"
)

// acr is Azure Container Registry. Its payload is one of Distribution's events.
func acr() *Sender {
	return registry(&Sender{
		Name: "acr",
		eventOf: func(d *Delivery) string {
			action := d.text("action")
			recognised := action == "ping" || (action != "" && d.has("target")) || d.headerStarts("User-Agent", "AzureContainerRegistry")
			return nameIf(recognised, cmp.Or(action, "unknown"))
		},
		decode: decodeACR,
	})
}

func decodeACR(d *Delivery, action string) (draft, error) {
	switch action {
	case "ping":
		return ping()
	case "push", "delete":
		return decodeAs(d, func(p *distributionEvent) draft {
			e := draft{Kind: event.Artifact}
			e.addDistributed(d, p)
			if action == "delete" && p.Target.Tag == "" && p.Target.Repository != "" {
				// The manifest's tags go with it, and are not named.
				e.nameArtifact(d, p.Target.Repository, p.place())
				e.Refs = []event.Ref{{Type: event.EveryRef}}
			}
			return e
		})
	default:
		return unused(action)
	}
}
