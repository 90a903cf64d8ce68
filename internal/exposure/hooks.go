package exposure

import (
	"slices"
	"strings"
)

// hooksAnnotation is where the chart lists the named hooks, with commas between.
const hooksAnnotation = "refnudge/hooks"

// Hook is a named hook, and the URL to give its team.
type Hook struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

func (o *Objects) hooks(webhookURL string) (hooks []Hook) {
	var names []string
	for _, service := range o.Services {
		names = append(names, strings.Fields(strings.ReplaceAll(service.Metadata.Annotations[hooksAnnotation], ",", " "))...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		hook := Hook{Name: name}
		if webhookURL != "" {
			hook.URL = strings.TrimSuffix(webhookURL, "/") + "/" + name
		}
		hooks = append(hooks, hook)
	}
	return hooks
}
