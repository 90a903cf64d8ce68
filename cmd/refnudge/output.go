package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	json "github.com/go-json-experiment/json/v1"
	"github.com/spf13/cobra"
)

// format is the value of --output.
type format string

const jsonFormat format = "json"

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "table|json" }

func (f *format) Set(value string) error {
	if value != "table" && format(value) != jsonFormat {
		return errors.New("use table or json")
	}
	*f = format(value)
	return nil
}

func (f *format) addTo(cmd *cobra.Command) {
	cmd.Flags().VarP(f, "output", "o", "the format to print")
	complete(cmd, "output", oneOf("table", string(jsonFormat)))
}

func printJSON[Value any](w io.Writer, value Value) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func printTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = printable(cell)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

func warnTo(w io.Writer) func(string) {
	return func(warning string) { fmt.Fprintln(w, "warning:", printable(warning)) }
}

// printable escapes what a terminal would act on, in text from a payload or a cluster.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
