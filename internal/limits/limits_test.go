package limits

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/refnudge/refnudge/test/manual"
)

func TestTheDocsGiveEachLimit(t *testing.T) {
	mebibytes := func(size int) string { return fmt.Sprint(size>>20, " MiB") }
	seconds := func(d time.Duration) string { return fmt.Sprint(d.Seconds(), " s") }
	want := []string{
		mebibytes(MaxBody), fmt.Sprint(MaxHeaders>>10, " KiB"), fmt.Sprint(MaxHeaderCount),
		mebibytes(WebhookRoom), mebibytes(InternalRoom), seconds(Grace), mebibytes(WebhookRoom), mebibytes(SmallBodiesAtOnce), mebibytes(MaxBody),
		fmt.Sprint(MaxItems), mebibytes(MaxItemText), fmt.Sprint(MaxObjects), fmt.Sprint(MaxRefs), fmt.Sprint(MaxName>>10, " KiB"),
		fmt.Sprint(WaitingPerRepository), fmt.Sprint(WaitingCopies), mebibytes(ObjectBudget), fmt.Sprint(ObjectSteps),
		seconds(HeaderTimeout), seconds(RequestTimeout), seconds(ReplyTimeout), seconds(IdleTimeout), seconds(WriteWait), seconds(StoreWait),
		fmt.Sprint(MaxJournal>>10, " KiB"), fmt.Sprint(MaxJournalFiles>>10, " KiB"), fmt.Sprint(WrittenAtOnce),
		seconds(RequestDrainTimeout), seconds(DrainTimeout),
		fmt.Sprint(ShownDecisions), fmt.Sprint(RecentDeliveries), fmt.Sprint(RecentTargets), fmt.Sprint(RecentNoise), fmt.Sprint(LoggedFailures), fmt.Sprint(RejectionLogBurst), fmt.Sprint(MaxText, " bytes"),
	}
	var got []string
	for _, row := range manual.Table(t, "docs/reference.md", "Limits") {
		got = append(got, row[1])
	}
	if diff := cmp.Diff(got, want); diff != "" {
		t.Error(diff)
	}
}
