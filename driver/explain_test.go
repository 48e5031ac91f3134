package driver

import "testing"

func TestAPageIsFilledToTheWidth(t *testing.T) {
	page := "# rule\n\nOne two three\nfour five six.\n\n- seven eight\n  nine ten\n\n```yaml\n# a long line that stays whole\n```"
	want := "rule\n----\n\nOne two three four\nfive six.\n\n- seven eight nine\n  ten\n\n    # a long line that stays whole"
	if got := wrapPage(page, 18); got != want {
		t.Errorf("got\n%s", got)
	}
}
