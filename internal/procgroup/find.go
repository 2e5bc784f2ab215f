package procgroup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/aicl-go/aicl/diag"
)

// Find returns the path of the program args[0]: a file in dir if it has a folder in it, and else one on the PATH.
func Find(args []string, dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil || len(args) == 0 {
		return "", cmp.Or(err, errors.New("no program is named"))
	}
	name := args[0]
	shown, inDir := diag.Shorten(name), name
	if !filepath.IsAbs(name) {
		inDir = filepath.Join(dir, name)
	}
	if filepath.Base(name) == name {
		path, err := exec.LookPath(name)
		if err == nil {
			return path, nil
		}
		if info, err := os.Stat(inDir); err == nil && !info.IsDir() {
			return "", fmt.Errorf("there is no program %q on the PATH; for the file of that name, write %q", shown, "./"+shown)
		}
		return "", fmt.Errorf("there is no program %q on the PATH", shown)
	}
	path, err := exec.LookPath(inDir)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return "", fmt.Errorf("%q is not executable; make it so, or name its interpreter before it", shown)
	case err != nil:
		return "", fmt.Errorf("there is no program %q in %s", shown, dir)
	}
	return path, nil
}
