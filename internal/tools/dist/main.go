// Command dist builds the release archives and their checksums into dist/.
//
//	dist VERSION [OS/ARCH…]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const folder = "dist"

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: dist VERSION [OS/ARCH…]")
	}
	targets := os.Args[2:]
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := release(os.Args[1], targets); err != nil {
		log.Fatal(err)
	}
}

func release(version string, targets []string) error {
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o755)); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		name, archive, err := build(version, target)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), archive, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		fmt.Println(filepath.Join(folder, name))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o644)
}

// build returns an archive of one folder, with the static binary, the licence, the manual and the examples.
func build(version, target string) (name string, archive []byte, err error) {
	staging, err := os.MkdirTemp("", "aicl-dist")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(staging)
	system, arch, _ := strings.Cut(target, "/")
	name = fmt.Sprintf("aicl-%s-%s-%s", version, system, arch)
	root := filepath.Join(staging, name)
	compile := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+version, "-o", root+"/", "./cmd/aicl")
	compile.Env, compile.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := compile.Run(); err != nil {
		return "", nil, err
	}
	if err := copyDocuments(root); err != nil {
		return "", nil, err
	}
	if system == "windows" {
		archive, err = zipOf(os.DirFS(staging))
		return name + ".zip", archive, err
	}
	archive, err = tarOf(os.DirFS(staging))
	return name + ".tar.gz", archive, err
}

func copyDocuments(root string) error {
	for _, file := range []string{"LICENSE", "README.md"} {
		content, err := os.ReadFile(file)
		if err == nil {
			err = os.WriteFile(filepath.Join(root, file), content, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(os.CopyFS(filepath.Join(root, "docs"), os.DirFS("docs")), os.CopyFS(filepath.Join(root, "examples"), os.DirFS("examples")))
}

func zipOf(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	err := errors.Join(archive.AddFS(files), archive.Close())
	return out.Bytes(), err
}

func tarOf(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	err := errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
	return out.Bytes(), err
}
