package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

// figure is one measured value.
type figure struct {
	value float64
	unit  string
}

func elapsed(d time.Duration) figure { return figure{d.Seconds() * 1000, "ms"} }
func seconds(d time.Duration) figure { return figure{d.Seconds(), "s"} }
func mebibytes(size float64) figure  { return figure{size, "MiB"} }

// String rounds to three digits, which is more than runs agree on.
func (f figure) String() string {
	decimals := 0
	if f.value > 0 && f.unit != "" {
		decimals = max(0, 2-int(math.Floor(math.Log10(f.value))))
	}
	return strings.TrimSpace(strconv.FormatFloat(f.value, 'f', decimals, 64) + " " + f.unit)
}

// table collects figures by row, and fills each row from left to right.
type table struct {
	rows    []string
	figures map[string][]figure
}

func (t *table) add(row string, f figure) {
	if t.figures == nil {
		t.figures = map[string][]figure{}
	}
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	t.figures[row] = append(t.figures[row], f)
}

// report adds a figure and shows it at once, since the whole table takes many minutes.
func (t *table) report(log harness.T, who, row string, f figure) {
	log.Logf("%s: %s: %s", who, row, f)
	t.add(row, f)
}

func (t *table) printComparison() {
	if besideArgoCD() {
		t.print("", "refnudge", "Argo CD", "Ratio")
	} else {
		t.print("", "refnudge")
	}
}

// print writes Markdown. A row of two figures ends with the second divided by the first.
func (t *table) print(headings ...string) {
	printHeadings(headings...)
	for _, row := range t.rows {
		cells, figures := []string{row}, t.figures[row]
		for _, f := range figures {
			cells = append(cells, f.String())
		}
		if len(figures) == 2 && figures[0].value == 0 {
			cells = append(cells, "")
		} else if len(figures) == 2 {
			cells = append(cells, fmt.Sprintf("%.1fx", figures[1].value/figures[0].value))
		}
		printRow(cells...)
	}
}

func printHeadings(headings ...string) {
	printRow(headings...)
	printRow(slices.Repeat([]string{"---"}, len(headings))...)
}

func printRow(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }
