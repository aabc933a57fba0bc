package processes

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
)

// The signals, with spaces around each. The harmless ones probe, resume or ask for a report, as QUIT does of Java.
const (
	harmlessSignals = " 0 CONT WINCH INFO CHLD URG 3 QUIT "
	otherSignals    = " HUP INT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STOP TSTP "
)

// SendsHarm reports whether kill, pkill or killall sends a signal that ends or halts a process.
func SendsHarm(command *plan.Command) bool {
	signal, rest := cutSignal(command)
	lists := command.Name == "kill" && slices.Contains(rest, argv.Word{Text: "-l"})
	return !lists && !isAmong(harmlessSignals, signal) && !strings.Contains(signal, argv.Unknown)
}

// cutSignal takes the signal out of the arguments, where an option parser would read -HUP as three options.
func cutSignal(command *plan.Command) (signal string, rest []argv.Word) {
	for i, word := range command.Args {
		signal, length := "", 1
		// To pkill, -s is a session.
		isOption := word.Text == "--signal" || word.Text == "-s" && command.Name != "pkill"
		switch {
		case isOption && i+1 < len(command.Args):
			signal, length = command.Args[i+1].Text, 2
		case strings.HasPrefix(word.Text, "--signal="):
			signal = strings.TrimPrefix(word.Text, "--signal=")
		case strings.HasPrefix(word.Text, "-") && isSignal(word.Text[1:]):
			signal = word.Text[1:]
		default:
			continue
		}
		return signal, slices.Concat(command.Args[:i], command.Args[i+length:])
	}
	return "TERM", command.Args
}

func isSignal(text string) bool {
	isNumber := text != "" && strings.Trim(text, "0123456789") == ""
	return isNumber || isAmong(harmlessSignals, text) || isAmong(otherSignals, text)
}

func isAmong(signals, signal string) bool {
	return strings.Contains(signals, " "+strings.TrimPrefix(strings.ToUpper(signal), "SIG")+" ")
}
