package api

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// ChecksumHeader holds a backup's SHA-256 in hex. Unlike Content-Length, a proxy does not replace it.
const ChecksumHeader = "Guard-Backup-Sha256"

// WriteStatus writes a status as JSON, a few machines at a time, so that the document is never in memory whole.
func WriteStatus(w io.Writer, status Status) error {
	const machinesPerWrite = 200
	// The outer field hides the status's own, and is left out.
	summary, err := json.Marshal(struct {
		Status
		Machines []Machine `json:"machines,omitempty"`
	}{Status: status})
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, Inert(strings.TrimSuffix(string(summary), "}"), "")+`,"machines":[`)
	if err != nil {
		return err
	}
	separator := ""
	for machines := range slices.Chunk(status.Machines, machinesPerWrite) {
		list, err := json.Marshal(machines)
		if err != nil {
			return err
		}
		elements := string(list[1 : len(list)-1])
		_, err = io.WriteString(w, separator+Inert(elements, ""))
		if err != nil {
			return err
		}
		separator = ","
	}
	_, err = io.WriteString(w, "]}")
	return err
}

// ReadStatus reads a status one machine at a time. A document that stops early is an error.
func ReadStatus(r io.Reader) (Status, error) {
	var status Status
	decoder := json.NewDecoder(r)
	summary := map[string]json.RawMessage{}
	err := readEach(decoder, '{', func() error {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		if key == "machines" {
			status.Machines, err = readMachines(decoder)
			return err
		}
		var value json.RawMessage
		err = decoder.Decode(&value)
		summary[fmt.Sprint(key)] = value
		return err
	})
	if err != nil {
		return Status{}, err
	}
	content, err := json.Marshal(summary)
	if err != nil {
		return Status{}, err
	}
	err = json.Unmarshal(content, &status)
	return status, err
}

func readMachines(decoder *json.Decoder) ([]Machine, error) {
	machines := []Machine{}
	err := readEach(decoder, '[', func() error {
		machines = append(machines, Machine{})
		return decoder.Decode(&machines[len(machines)-1])
	})
	return machines, err
}

// readEach reads an object or an array to its closing bracket, and calls readOne for each member.
func readEach(decoder *json.Decoder, opening json.Delim, readOne func() error) error {
	first, err := decoder.Token()
	if err != nil {
		return err
	}
	if first != opening {
		return fmt.Errorf("expected %v", opening)
	}
	for decoder.More() {
		err = readOne()
		if err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}
