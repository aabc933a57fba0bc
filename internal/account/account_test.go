package account

import "testing"

func TestBothFormsOfARecord(t *testing.T) {
	want := Record{Login: "ann", ID: "501", Home: "/home/ann", Shell: "/bin/zsh"}
	for _, line := range []string{"ann:x:501:20:Ann:/home/ann:/bin/zsh\n", "ann:*:501:20::0:0:Ann:/home/ann:/bin/zsh"} {
		if got, found := Parse(line); !found || got != want {
			t.Errorf("%q: got %+v", line, got)
		}
	}
	if got, found := Parse("# A comment: no record"); found {
		t.Errorf("got %+v", got)
	}
}
