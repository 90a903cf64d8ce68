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
// files under root to each, with its file. Other kinds are skipped. A checkout holds
// files that are no YAML, such as Helm's templates, so in a directory each is passed
// to unreadable. If root is one file, that is an error.
func ReadManifests(root string, each func(file string, object *Object), unreadable func(error)) error {
	info, err := os.Stat(root)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return readManifest(root, each)
	}
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == ".":
			return fmt.Errorf("%s: %w", root, err)
		case err != nil:
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			// Such as .git, or the copies behind a mounted ConfigMap's links.
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			err = readManifest(filepath.Join(root, path), each)
		}
		if err != nil {
			unreadable(err)
		}
		return nil
	})
}

// readManifest reads past a document that does not parse, and names the first such.
func readManifest(path string, each func(string, *Object)) (problem error) {
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	// YAML takes a lone CR for a line break, but the splitter of documents does not.
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	documents := yamlstream.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return problem
		}
		if err == nil && !jsontext.Value(document).IsValid(tolerant()) {
			document, err = yaml.YAMLToJSON(document)
		}
		if err == nil {
			readDocument(document, func(object *Object) { each(path, object) })
		} else if problem == nil {
			problem = fmt.Errorf("%s, document %d: %w", path, number, err)
		}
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
