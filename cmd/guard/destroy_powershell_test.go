package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Each line runs in real PowerShell, and `guard undo` has to bring back what it destroys.
func TestWhatPowerShellDestroysComesBack(t *testing.T) {
	if _, err := exec.LookPath("pwsh"); err != nil {
		t.Skip("needs pwsh")
	}
	for _, line := range []string{
		`Remove-Item drafts, results -Recurse -Force`,
		`Push-Location drafts; ri '*.txt'; Pop-Location`,
		`Remove-Item drafts\* -Exclude b.txt -Recurse`,
		`Remove-Item drafts -Recurse -Include a.*`,
		`Get-ChildItem drafts -Recurse -File -Filter *.txt | Remove-Item`,
		`gci drafts | Where-Object { $_.Name -like 'a*' } | % { del $_.FullName }`,
		`Set-Content .\src\app.js 'new'; Clear-Content ~\notes\a.txt`,
		`'new' | Set-Content -Path 'two words\日本語.txt'`,
		`'new' | Out-File docs\guide.md; 'new' > run.log`,
		`Copy-Item README.md -Destination drafts\a.txt; Move-Item drafts\b.txt results\a.txt -Force`,
		`New-Item .env -Force; [IO.File]::WriteAllText("$PWD/src/app.js", 'new')`,
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, uniqueWork)
			before := s.contents()
			if answer := s.hookFor("PowerShell", line); answer != "" {
				t.Fatalf("not passed in silence: %s", answer)
			}
			pwsh := s.command("pwsh", "-NoProfile", "-NonInteractive", "-Command", line)
			pwsh.Env = append(pwsh.Env, "XDG_CACHE_HOME="+t.TempDir(), "DOTNET_ROOT="+os.Getenv("DOTNET_ROOT"),
				"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
			output, _ := pwsh.CombinedOutput()
			if len(s.missing(before, true)) == 0 {
				t.Fatalf("destroyed nothing: %s", output)
			}
			undone, _ := s.bash("guard undo --yes")
			if lost := s.missing(before, strings.Contains(line, "Move-Item")); len(lost) > 0 {
				t.Errorf("lost %q:\n%s", lost, undone)
			}
		})
	}
}
