// Package textfile reads text files as editors and shells save them.
package textfile

import (
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the file as UTF-8, without a byte order mark.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file)
}

// ReadAll is Read for a stream, such as standard input.
func ReadAll(saved io.Reader) ([]byte, error) {
	return io.ReadAll(transform.NewReader(saved, unicode.BOMOverride(transform.Nop)))
}
