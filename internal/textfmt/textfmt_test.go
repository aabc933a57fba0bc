package textfmt

import "testing"

func TestOnlyLeadingByteOrderMarksAreTrimmed(t *testing.T) {
	for text, want := range map[string]string{"": "", "a": "a", BOM: "", BOM + BOM + "a" + BOM: "a" + BOM} {
		if got := TrimBOM(text); got != want || string(TrimBOM([]byte(text))) != want {
			t.Errorf("TrimBOM(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAFileIsCleanHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{
		"é\nb", "é\r\nb", "é\rb", BOM + BOM + "é\nb",
		"\xFF\xFE\xE9\x00\r\x00\n\x00b\x00", "\xFE\xFF\x00\xE9\x00\n\x00b",
	} {
		if got := Clean(saved); got != "é\nb" {
			t.Errorf("Clean(%q) = %q", saved, got)
		}
	}
	for _, saved := range []string{"", "a", "\xFF", "caf\xE9"} {
		if got := Clean(saved); got != saved {
			t.Errorf("Clean(%q) = %q", saved, got)
		}
	}
}
