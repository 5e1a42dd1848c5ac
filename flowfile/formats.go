package flowfile

import (
	"math"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/scheme/parquet"
	"github.com/weir/weir/scheme/sequencefile"
)

// format is a scheme, as flow files name and configure it.
type format struct {
	name       string
	extensions []string
	// reading and writing are its options in a source and in a sink. If writing has compression, the format
	// compresses its own pages or blocks, and the file is no archive.
	reading, writing []string
	scheme           func(o mapping) scheme.Scheme
}

var (
	csvReading = []string{
		"fields", "delimiter", "quote", "header", "skip", "comment", "nullValues", "decimal", "thousands", "union",
		"emptyRows", "encoding", "maxRecord",
	}
	csvWriting = []string{"delimiter", "quote", "header", "decimal", "spreadsheet"}
)

var formats = []format{
	{
		name: "csv", extensions: []string{".csv"}, reading: csvReading, writing: csvWriting,
		scheme: func(o mapping) scheme.Scheme { return csv.Scheme(csvOptions(o)) },
	},
	{
		name: "tsv", extensions: []string{".tsv"}, reading: csvReading, writing: csvWriting,
		scheme: func(o mapping) scheme.Scheme { return csv.TSV(csvOptions(o)) },
	},
	{
		name: "lines", extensions: []string{".txt", ".log"}, reading: []string{"offset", "encoding", "maxRecord"},
		scheme: func(o mapping) scheme.Scheme {
			return lines.Scheme(lines.Options{
				Offset: o.get("offset").name(), Encoding: o.get("encoding").text(), MaxRecord: o.get("maxRecord").size(),
			})
		},
	},
	{
		name: "jsonl", extensions: []string{".jsonl", ".ndjson"}, reading: []string{"fields", "encoding", "maxRecord"},
		scheme: func(o mapping) scheme.Scheme {
			return jsonl.Scheme(jsonl.Options{
				Fields: o.get("fields").declarations(), Encoding: o.get("encoding").text(), MaxRecord: o.get("maxRecord").size(),
				Sample: o.b.sampleSize(),
			})
		},
	},
	{
		name: "parquet", extensions: []string{".parquet"},
		reading: []string{"fields", "union", "maxRecord"}, writing: []string{"compression"},
		scheme: func(o mapping) scheme.Scheme {
			return parquet.Scheme(parquet.Options{
				Fields: o.get("fields").declarations(), Union: o.get("union").bool(), MaxRecord: o.get("maxRecord").size(),
				Compression: o.get("compression").text(),
			})
		},
	},
	{
		name: "sequencefile", extensions: []string{".seq"},
		reading: []string{"fields", "maxRecord"}, writing: []string{"compression", "compressionType", "keyClass", "valueClass"},
		scheme: func(o mapping) scheme.Scheme {
			return sequencefile.Scheme(sequencefile.Options{
				Fields: o.get("fields").declarations(), MaxRecord: o.get("maxRecord").size(),
				Compression: o.get("compression").text(), CompressionType: o.get("compressionType").text(),
				KeyClass: o.get("keyClass").text(), ValueClass: o.get("valueClass").text(),
			})
		},
	},
}

func csvOptions(o mapping) csv.Options {
	options := csv.Options{
		Fields:        o.get("fields").declarations(),
		Delimiter:     o.get("delimiter").name(),
		Quote:         o.get("quote").name(),
		NoHeader:      o.get("header").given() && !o.get("header").bool(),
		Comment:       o.get("comment").text(),
		NullValues:    o.get("nullValues").words(),
		Decimal:       o.get("decimal").text(),
		Thousands:     o.get("thousands").text(),
		Union:         o.get("union").bool(),
		KeepEmptyRows: o.get("emptyRows").choice("skip", "keep") == "keep",
		Encoding:      o.get("encoding").text(),
		MaxRecord:     o.get("maxRecord").size(),
		Spreadsheet:   o.get("spreadsheet").bool(),
	}
	// Only YAML's double quotes turn \t into a tab.
	if options.Delimiter == `\t` || options.Delimiter == "tab" {
		options.Delimiter = "\t"
	}
	if skip := o.get("skip"); skip.given() {
		options.Skip = new(int(min(skip.count(), math.MaxInt)))
	}
	return options
}
