// Package media maps between media types and file extensions, the same way on every system for the common ones.
package media

import (
	"mime"
	"path/filepath"
	"strings"
)

// The types of bytes about which no more is known.
const (
	Text  = "text/plain"
	Bytes = "application/octet-stream"
)

// common pairs extensions with types. Where either stands twice, the first pair counts.
var common = [...]struct{ extension, mediaType string }{
	{".txt", Text}, {".bin", Bytes}, {".html", "text/html"}, {".htm", "text/html"}, {".css", "text/css"},
	{".csv", "text/csv"}, {".md", "text/markdown"}, {".js", "text/javascript"}, {".js", "application/javascript"},
	{".json", "application/json"}, {".xml", "application/xml"}, {".xml", "text/xml"}, {".yaml", "application/yaml"},
	{".py", "text/x-python"}, {".go", "text/x-go"}, {".pdf", "application/pdf"}, {".zip", "application/zip"},
	{".svg", "image/svg+xml"}, {".png", "image/png"}, {".jpg", "image/jpeg"}, {".jpeg", "image/jpeg"},
	{".gif", "image/gif"}, {".webp", "image/webp"}, {".mp3", "audio/mpeg"}, {".wav", "audio/wav"},
	{".mp4", "video/mp4"}, {".webm", "video/webm"},
}

// IsCommon reports whether mediaType tells a file's extension, and the same one on every system.
func IsCommon(mediaType string) bool {
	for _, pair := range common {
		if pair.mediaType == mediaType && mediaType != Bytes {
			return true
		}
	}
	return false
}

// TypeOf returns the media type that path's extension stands for, without parameters, or "".
func TypeOf(path string) string {
	extension := strings.ToLower(filepath.Ext(path))
	for _, pair := range common {
		if pair.extension == extension {
			return pair.mediaType
		}
	}
	mediaType, _, _ := strings.Cut(mime.TypeByExtension(extension), ";")
	return mediaType
}

// Extension returns the extension, with its dot, for an artifact of that media
// type or, if that says nothing, of that kind, such as text or html.
func Extension(mediaType, kind string) string {
	mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";")
	mediaType = strings.TrimSpace(mediaType)
	for _, pair := range common {
		if pair.mediaType == mediaType {
			return pair.extension
		}
	}
	if known, _ := mime.ExtensionsByType(mediaType); len(known) > 0 {
		return known[0]
	}
	for _, pair := range common {
		if pair.extension == "."+kind {
			return pair.extension
		}
	}
	if strings.HasPrefix(mediaType, "text/") || kind == "text" || kind == "code" {
		return ".txt"
	}
	return ".bin"
}
