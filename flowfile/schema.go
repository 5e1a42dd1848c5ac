package flowfile

import _ "embed"

// JSONSchema describes flow files to editors, which then complete and check them. It knows no registered step.
//
//go:embed flow.schema.json
var JSONSchema string
