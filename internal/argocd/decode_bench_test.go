package argocd

import (
	"bytes"
	"strings"
	"testing"
)

func BenchmarkAStatusChangeOfA16KBApplication(b *testing.B) {
	const resource = `{"group":"apps","health":{"status":"Healthy"},"kind":"Deployment","name":"checkout-api","namespace":"shop","status":"Synced","version":"v1"}`
	const source = `{"helm":{"valueFiles":["values.yaml","prod.yaml"]},"path":"apps/shop","repoURL":"https://github.com/acme/deploy","targetRevision":"main"}`
	resources := "[" + strings.Repeat(resource+",", 50) + resource + "]"
	data := []byte(`{"apiVersion":"argoproj.io/v1alpha1","kind":"Application","metadata":{"annotations":{"note":"a"},"labels":{"team":"shop"},` +
		`"managedFields":[{"fieldsV1":{` + strings.Repeat(`"f:spec":{".":{},"f:source":{}},`, 30) + `".":{}}}],"name":"shop","namespace":"argocd","resourceVersion":"12"},` +
		`"spec":{"destination":{"name":"in-cluster"},"project":"default","source":` + source + `,"syncPolicy":{"automated":{}}},` +
		`"status":{"health":{"status":"Healthy"},"operationState":{"phase":"Succeeded","syncResult":{"resources":` + resources + `}},"resources":` + resources +
		`,"sync":{"comparedTo":{"source":` + source + `},"revision":"0123456789012345678901234567890123456789","status":"Synced"}}}`)
	events := bytes.Repeat([]byte(`{"type":"MODIFIED","object":`+string(data)+"}\n"), 100)
	b.ReportAllocs()
	for b.Loop() {
		if err := readEvents(Application, bytes.NewReader(events), func(string, *Object) {}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(100*b.N), "ns/event")
}
