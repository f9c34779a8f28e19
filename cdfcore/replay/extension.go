package replay

import (
	"path"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/links"
)

// markupExtensions make a browser act on a file, so only files that have been rewritten get them.
var markupExtensions = map[string]string{
	"text/html": ".html", "text/css": ".css", "image/svg+xml": ".svg", "application/xhtml+xml": ".xhtml",
}

// inertExtensions are those that no system runs, installs or mounts when the file is opened. Those
// that it does cannot be listed, as every interpreter adds its own.
var inertExtensions = func() map[string]bool {
	set := map[string]bool{}
	for extension := range strings.FieldsSeq(`
		gif jpg jpeg jpe jfif png apng webp avif heic heif jxl jp2 bmp ico cur tif tiff xbm xpm pbm pgm ppm pcx tga dds exr
		psd xcf kra ai eps dng cr2 cr3 nef arw orf raf raw fits dcm
		woff woff2 ttf ttc otf eot pfr pfb bdf
		mp3 wav au aif aiff mid midi ogg oga opus flac m4a m4b aac ac3 wma ape ra rm mod xm s3m it sid sf2 m3u m3u8 pls cue
		mp4 m4v webm ogv mov avi mpg mpeg mkv wmv flv 3gp swf vtt srt ass sub
		txt text md markdown rst adoc org tex bib ris nfo log diff patch asc sig pem sha256 sha512 md5
		pdf ps dvi djvu xps epub mobi azw3 fb2 cbz cbr rtf doc docx dotx xls xlsx xltx ppt pptx pps ppsx potx vsdx wpd
		odt ods odp odg odf ott ots pages numbers key ipynb
		csv tsv json jsonl ndjson jsonld yaml yml toml ini cfg conf sql sqlite sqlite3 db dbf parquet arrow avro h5 hdf5 nc
		mat npy npz sav dta rds dat ics vcs vcf ged opml rss atom rdf ttl owl xsd dtd torrent warc wacz zim pcap
		gpx kml kmz tcx fit geojson topojson gpkg shp shx prj osm pbf mbtiles igc gml grib
		stl obj mtl ply 3mf 3ds dae fbx gltf glb usdz blend step stp iges igs dxf dwg scad gcode wrl gbr sch brd
		mscz mxl musicxml abc ly gp5 pgn sgf puz wad rom nes sfc gb gba d64 adf z5 z8 fasta pdb mol
		c h cc cpp hpp cs go rs java kt swift hs ml pas asm
		zip 7z rar tar gz tgz bz2 tbz2 xz txz zst lz lzh lha arj z sit hqx tar.gz tar.bz2 tar.xz tar.zst tar.lz`) {
		set["."+extension] = true
	}
	return set
}()

// typeExtensions has the types whose subtype is not their extension.
var typeExtensions = map[string]string{
	"audio/mpeg": ".mp3", "audio/mp4": ".m4a", "audio/basic": ".au", "video/quicktime": ".mov", "video/x-msvideo": ".avi",
	"video/x-matroska": ".mkv", "image/x-icon": ".ico", "image/vnd.microsoft.icon": ".ico",
	"text/calendar": ".ics", "text/vcard": ".vcf", "text/tab-separated-values": ".tsv",
	"application/postscript": ".ps", "application/epub+zip": ".epub", "application/gzip": ".gz", "application/x-gzip": ".gz",
	"application/x-zip-compressed": ".zip", "application/x-7z-compressed": ".7z", "application/x-bittorrent": ".torrent",
	"application/gpx+xml": ".gpx", "application/geo+json": ".geojson",
	"application/vnd.google-earth.kml+xml": ".kml", "application/vnd.google-earth.kmz": ".kmz",
	"application/msword": ".doc", "application/vnd.ms-excel": ".xls", "application/vnd.ms-powerpoint": ".ppt",
	"application/vnd.oasis.opendocument.text": ".odt", "application/vnd.oasis.opendocument.spreadsheet": ".ods",

	"application/vnd.openxmlformats-officedocument.wordprocessingml.document":   ".docx",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":         ".xlsx",
	"application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
}

// writtenExtension takes ".tar.gz" and its like for one.
func writtenExtension(file string) string {
	extension := path.Ext(file)
	if inner := path.Ext(strings.TrimSuffix(file, extension)); inertExtensions[strings.ToLower(inner+extension)] {
		return inner + extension
	}
	return extension
}

func safeExtension(written, contentType string) string {
	if contentType == "" {
		return ".html"
	}
	mediaType := safeMediaType(contentType)
	major, minor, _ := strings.Cut(mediaType, "/")
	byType := typeExtensions[mediaType]
	if bySubtype := "." + strings.TrimPrefix(minor, "x-"); byType == "" && inertExtensions[bySubtype] {
		byType = bySubtype
	}
	switch {
	case mediaType == "text/html" && written == ".htm":
		return written
	case markupExtensions[mediaType] != "":
		return markupExtensions[mediaType]
	case inertExtensions[written]:
		return written
	case byType != "":
		return byType
	case links.Scannable(mediaType):
		return ".xml"
	case major == "text" || strings.TrimPrefix(minor, "x-") == "cdf":
		return ".txt"
	}
	return ".bin"
}
