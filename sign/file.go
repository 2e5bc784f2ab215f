package sign

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/aicl-go/aicl/codec"
)

// MaxKeyFileBytes is the largest key file or keys file that is read.
const MaxKeyFileBytes = 16 << 20

// LoadKeys reads the keys file at path. See [ParseKeys].
func LoadKeys(path string) (Keys, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	keys, err := ParseKeys(data)
	if err != nil {
		return nil, fmt.Errorf("keys file %s: %w", path, err)
	}
	return keys, nil
}

// LoadPrivateKey reads a file that holds a private key: alone, or on the
// "private:" line that aicl keygen prints. Its error never quotes the file.
func LoadPrivateKey(path string) (PrivateKey, error) {
	data, err := readFile(path)
	if err != nil {
		return PrivateKey{}, err
	}
	key, err := parseKeyFile(data)
	if err != nil {
		return PrivateKey{}, fmt.Errorf("key file %s: %w", path, err)
	}
	return key, nil
}

func parseKeyFile(data []byte) (PrivateKey, error) {
	text, err := decodeText(data)
	if err != nil {
		return PrivateKey{}, err
	}
	if words := strings.Fields(string(text)); len(words) > 1 && words[0] == "private:" {
		return ParsePrivateKey(words[1])
	}
	return ParsePrivateKey(strings.TrimSpace(string(text)))
}

// Save writes k to a new file that only its owner can read. It never
// overwrites: if path exists, the error wraps [fs.ErrExist].
func (k PrivateKey) Save(path string) error {
	if k.IsZero() {
		return errors.New("cannot save the zero private key")
	}
	const ownerOnly fs.FileMode = 0o600
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnly)
	if err != nil {
		return err
	}
	_, err = file.WriteString(k.Reveal() + "\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxKeyFileBytes+1))
	if err == nil && len(data) > MaxKeyFileBytes {
		return nil, fmt.Errorf("%s is too large for a file of keys: the limit is %d MiB", path, MaxKeyFileBytes>>20)
	}
	return data, err
}

func decodeText(data []byte) ([]byte, error) { return io.ReadAll(codec.UTF8(bytes.NewReader(data))) }
