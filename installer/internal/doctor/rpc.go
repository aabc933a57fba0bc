package doctor

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"

	"github.com/tidwall/gjson"

	"guard/internal/process"
)

// framing is how JSON-RPC messages are set apart on a program's standard streams.
type framing int

const (
	byLine framing = iota
	byLength
)

func (f framing) send(to io.Writer, message string) (err error) {
	if f == byLine {
		_, err = fmt.Fprintln(to, message)
	} else {
		_, err = fmt.Fprintf(to, "Content-Length: %d\r\n\r\n%s", len(message), message)
	}
	return err
}

func (f framing) receive(from *bufio.Reader) ([]byte, error) {
	if f == byLine {
		return from.ReadBytes('\n')
	}
	header, err := textproto.NewReader(from).ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	length, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	return io.ReadAll(io.LimitReader(from, length))
}

// converse sends messages to the agent's own server, waits for each reply, and returns the last result.
func (p *probe) converse(args []string, frames framing, messages ...string) (result gjson.Result, err error) {
	command := process.Command(p.ctx, p.dir, p.env, append([]string{p.program}, args...)...)
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, command.Start()); err != nil {
		return result, err
	}
	defer func() { _, _ = process.KillAll(command), command.Wait() }()
	replies := bufio.NewReader(output)
	for _, message := range messages {
		err = frames.send(input, message)
		for id := gjson.Get(message, "id"); id.Exists() && err == nil; {
			var reply []byte
			if reply, err = frames.receive(replies); err == nil && gjson.GetBytes(reply, "id").Raw == id.Raw {
				if result = gjson.GetBytes(reply, "result"); !result.Exists() {
					err = errors.New(gjson.GetBytes(reply, "error.message").Str)
				}
				break
			}
		}
		if err != nil {
			return result, err
		}
	}
	return result, nil
}
