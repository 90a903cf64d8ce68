package harness

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// Seen is what a Watch keeps of an Application or a ConfigMap. Decoding no more
// than this leaves the processor to what is being measured.
type Seen struct {
	Metadata struct {
		Name, ResourceVersion string
		Annotations           map[string]string
	}
	Data   map[string]string
	Status struct {
		Sync           struct{ Status, Revision string }
		Health         struct{ Status string }
		OperationState struct{ Phase, Message string }
	}
}

// At reports whether an Application has seen a commit.
func (s Seen) At(commit string) bool { return s.Status.Sync.Revision == commit }

// Asked reports whether an Application has the refresh annotation.
func (s Seen) Asked() bool { return s.Metadata.Annotations[Refresh] != "" }

// Watch follows one kind of object in a namespace, until clean-up.
type Watch struct {
	mu        sync.Mutex
	objects   map[string]Seen
	listeners []func(Seen)
}

// WatchApps follows the Applications.
func (n *Namespace) WatchApps() *Watch { return n.watch("/apis/"+argoVersion, "applications") }

// WatchConfigMaps follows the ConfigMaps.
func (n *Namespace) WatchConfigMaps() *Watch { return n.watch("/api/v1", "configmaps") }

func (n *Namespace) watch(api, resource string) *Watch {
	admin, err := rest.HTTPClientFor(n.Config)
	Check(n.t, err)
	url := strings.TrimSuffix(n.Config.Host, "/") + api + "/namespaces/" + n.Name + "/" + resource + "?watch=true&resourceVersion="
	ctx, cancel := context.WithCancel(context.Background())
	n.t.Cleanup(cancel)
	w := &Watch{objects: map[string]Seen{}}
	go func() {
		// Under load the API server drops a watcher that falls behind.
		for version := ""; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			version = w.follow(ctx, admin, url, version)
		}
	}()
	return w
}

// follow returns the version to resume from, which is none if this one is too old.
func (w *Watch) follow(ctx context.Context, admin *http.Client, url, version string) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+version, nil)
	if err != nil {
		return version
	}
	response, err := admin.Do(request)
	if err != nil {
		return version
	}
	defer response.Body.Close()
	for events := json.NewDecoder(response.Body); ; {
		var event struct {
			Type   string
			Object Seen
		}
		err := events.Decode(&event)
		if event.Type == "ERROR" {
			return ""
		}
		if err != nil || response.StatusCode != http.StatusOK {
			return version
		}
		version = event.Object.Metadata.ResourceVersion
		w.store(event.Object, event.Type == "DELETED")
	}
}

func (w *Watch) store(object Seen, deleted bool) {
	w.mu.Lock()
	if deleted {
		delete(w.objects, object.Metadata.Name)
		w.mu.Unlock()
		return
	}
	w.objects[object.Metadata.Name] = object
	listeners := w.listeners
	w.mu.Unlock()
	for _, listener := range listeners {
		listener(object)
	}
}

// Listen calls listener with each later version of an object, in order.
func (w *Watch) Listen(listener func(Seen)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.listeners = append(w.listeners, listener)
}

// Get is the zero value if there is no such object.
func (w *Watch) Get(name string) Seen {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.objects[name]
}

// Has reports whether there is such an object.
func (w *Watch) Has(name string) bool { return w.Get(name).Metadata.Name != "" }

// Names lists the chosen objects.
func (w *Watch) Names(chosen func(Seen) bool) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var names []string
	for name, object := range w.objects {
		if chosen(object) {
			names = append(names, name)
		}
	}
	return names
}

// Count counts the chosen objects.
func (w *Watch) Count(chosen func(Seen) bool) int { return len(w.Names(chosen)) }
