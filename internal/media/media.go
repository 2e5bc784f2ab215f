// Package media maps between media types and file extensions, by a table of its own.
// The system's is never asked, since a type can become part of signed text.
package media

import (
	"path/filepath"
	"slices"
	"strings"
)

// The types of bytes about which no more is known.
const (
	Text  = "text/plain"
	JSON  = "application/json"
	Bytes = "application/octet-stream"
)

type pair struct{ extension, mediaType string }

// Where an extension or a type stands twice, the first pair counts.
var common = []pair{
	{".txt", Text}, {".bin", Bytes}, {".html", "text/html"}, {".htm", "text/html"}, {".css", "text/css"},
	{".csv", "text/csv"}, {".md", "text/markdown"}, {".js", "text/javascript"}, {".js", "application/javascript"},
	{".json", JSON}, {".xml", "application/xml"}, {".xml", "text/xml"}, {".yaml", "application/yaml"},
	{".py", "text/x-python"}, {".go", "text/x-go"}, {".pdf", "application/pdf"}, {".zip", "application/zip"},
	{".svg", "image/svg+xml"}, {".png", "image/png"}, {".jpg", "image/jpeg"}, {".jpeg", "image/jpeg"},
	{".gif", "image/gif"}, {".webp", "image/webp"}, {".mp3", "audio/mpeg"}, {".wav", "audio/wav"},
	{".mp4", "video/mp4"}, {".webm", "video/webm"},
}

const office = "application/vnd.openxmlformats-officedocument."

var all = slices.Concat(common, []pair{
	{".mjs", "text/javascript"}, {".yml", "application/yaml"}, {".toml", "application/toml"}, {".cbor", "application/cbor"},
	{".tsv", "text/tab-separated-values"}, {".ics", "text/calendar"}, {".vtt", "text/vtt"}, {".eml", "message/rfc822"},
	{".xhtml", "application/xhtml+xml"}, {".rtf", "application/rtf"}, {".epub", "application/epub+zip"}, {".sql", "application/sql"},
	{".gz", "application/gzip"}, {".tar", "application/x-tar"}, {".zst", "application/zstd"}, {".wasm", "application/wasm"},
	{".doc", "application/msword"}, {".xls", "application/vnd.ms-excel"}, {".ppt", "application/vnd.ms-powerpoint"},
	{".docx", office + "wordprocessingml.document"}, {".xlsx", office + "spreadsheetml.sheet"}, {".pptx", office + "presentationml.presentation"},
	{".odt", "application/vnd.oasis.opendocument.text"}, {".ods", "application/vnd.oasis.opendocument.spreadsheet"},
	{".avif", "image/avif"}, {".bmp", "image/bmp"}, {".heic", "image/heic"}, {".ico", "image/vnd.microsoft.icon"},
	{".tiff", "image/tiff"}, {".tif", "image/tiff"}, {".flac", "audio/flac"}, {".m4a", "audio/mp4"}, {".ogg", "audio/ogg"},
	{".opus", "audio/ogg"}, {".mov", "video/quicktime"}, {".mpeg", "video/mpeg"}, {".ttf", "font/ttf"}, {".woff2", "font/woff2"},
})

// IsCommon reports whether mediaType is enough to tell a file's extension.
func IsCommon(mediaType string) bool {
	return mediaType != Bytes && slices.ContainsFunc(common, func(p pair) bool { return p.mediaType == mediaType })
}

// TypeOf returns the media type that path's extension stands for, without parameters, or "".
func TypeOf(path string) string {
	extension := strings.ToLower(filepath.Ext(path))
	for _, pair := range all {
		if pair.extension == extension {
			return pair.mediaType
		}
	}
	return ""
}

// Extension returns the extension, with its dot, for an artifact of that media
// type or, if that says nothing, of that kind, such as text or html.
func Extension(mediaType, kind string) string {
	mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";")
	mediaType = strings.TrimSpace(mediaType)
	for _, pair := range all {
		if pair.mediaType == mediaType {
			return pair.extension
		}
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
