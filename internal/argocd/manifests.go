package argocd

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	yamlstream "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/refnudge/refnudge/internal/textfile"
)

// ReadManifests passes each Application and ApplicationSet in the YAML and JSON
// files under root to each. Other kinds are skipped. Root may also be one file.
func ReadManifests(root string, each func(*Object)) error {
	info, err := os.Stat(root)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return readManifest(root, each)
	}
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			// Such as .git, or the copies behind a mounted ConfigMap's links.
			return fs.SkipDir
		case entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			return nil
		default:
			return readManifest(filepath.Join(root, path), each)
		}
	})
}

func readManifest(path string, each func(*Object)) error {
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	documents := yamlstream.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && !jsontext.Value(document).IsValid(tolerant()) {
			document, err = yaml.YAMLToJSON(document)
		}
		if err != nil {
			return fmt.Errorf("%s, document %d: %w", path, number, err)
		}
		readDocument(document, each)
	}
}

func readDocument(document jsontext.Value, each func(*Object)) {
	var head struct {
		APIVersion string           `json:"apiVersion"`
		Kind       Kind             `json:"kind"`
		Items      []jsontext.Value `json:"items"`
	}
	// A document of any other shape is not Argo CD's, and is skipped.
	_ = decodePart("document", document, &head, tolerant())
	switch {
	case strings.HasSuffix(string(head.Kind), "List"):
		for _, listed := range head.Items {
			readDocument(listed, each)
		}
	case slices.Contains(Kinds(), head.Kind) && strings.HasPrefix(head.APIVersion, group+"/"):
		each(Decode(head.Kind, document))
	}
}
