package doctor

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"

	"github.com/tidwall/gjson"

	"guard/internal/process"
)

// Framing is how JSON-RPC messages are set apart on a program's standard streams.
type Framing int

const (
	// ByLine puts each message on a line.
	ByLine Framing = iota
	// ByLength puts a Content-Length header before each message.
	ByLength
)

func (f Framing) send(to io.Writer, message string) (err error) {
	if f == ByLine {
		_, err = fmt.Fprintln(to, message)
	} else {
		_, err = fmt.Fprintf(to, "Content-Length: %d\r\n\r\n%s", len(message), message)
	}
	return err
}

func (f Framing) receive(from *bufio.Reader) ([]byte, error) {
	if f == ByLine {
		return from.ReadBytes('\n')
	}
	header, err := textproto.NewReader(from).ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	length, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64) // Without one, the message is empty.
	return io.ReadAll(io.LimitReader(from, length))
}

// awaitResult skips the server's other messages until the reply to a request comes.
func (f Framing) awaitResult(from *bufio.Reader, id gjson.Result) (gjson.Result, error) {
	for {
		message, err := f.receive(from)
		if err != nil {
			return gjson.Result{}, err
		}
		reply := gjson.ParseBytes(message)
		if reply.Get("id").Raw != id.Raw {
			continue
		}
		result := reply.Get("result")
		if !result.Exists() {
			return result, errors.New(reply.Get("error.message").Str)
		}
		return result, nil
	}
}

// Call starts the agent's own JSON-RPC server with args, sends it the messages in turn, and returns the last result.
func (p *Probe) Call(ctx context.Context, args []string, framing Framing, messages ...string) (gjson.Result, error) {
	var result gjson.Result
	command := p.command(ctx, args)
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	err := errors.Join(inputErr, outputErr, command.Start())
	if err != nil {
		return result, err
	}
	defer func() {
		_ = process.KillAll(command)
		_ = command.Wait()
	}()
	replies := bufio.NewReader(output)
	for _, message := range messages {
		err = framing.send(input, message)
		// A message without an id is a notification, and gets no reply.
		id := gjson.Get(message, "id")
		if err == nil && id.Exists() {
			result, err = framing.awaitResult(replies, id)
		}
		if err != nil {
			return result, err
		}
	}
	return result, nil
}
