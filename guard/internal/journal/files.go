package journal

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

var errNotRegular = errors.New("it is not a regular file; move it away")

// openRegular refuses a pipe or a device, where opening, reading or writing could wait for ever.
func openRegular(name string, flags int) (*os.File, error) {
	file, err := os.OpenFile(name, flags|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: name, Err: errNotRegular}
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func readFile(name string) ([]byte, error) {
	file, err := openRegular(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(file)
}

// writeFile takes os.O_APPEND or os.O_TRUNC as its mode.
func writeFile(name string, mode int, data []byte) error {
	file, err := openRegular(name, os.O_RDWR|os.O_CREATE|mode)
	if err != nil {
		return err
	}
	_ = file.Chmod(0o600) // Someone may have opened it up. Not every file system has modes.
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
