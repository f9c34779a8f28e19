// Command workercalls writes the TypeScript declaration of the functions that the worker's Go program imports.
//
//	workercalls calls.go calls.ts
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"strings"
)

// typeScript has the type that each Go type is on the other side.
var typeScript = map[string]string{
	"int32": "number", "float64": "number", "bool": "boolean", "string": "string", "memory": "Uint8Array",
	"doneNow": "undefined", "numberNow": "number", "bytesNow": "Bytes | null",
	"doneLater": "Promise<void>", "numberLater": "Promise<number>", "bytesLater": "Promise<Bytes | null>",
}

const layout = `// Generated from worker/internal/cloudflare/calls.go by cmd/workercalls. Do not edit.
import type { Bytes } from "./bytes.ts";

/** Everything that Go can ask of the platform. */
// biome-ignore format: generated
export interface Calls<Task> {
%s}

/** The types of each call's parameters after the task. */
export const parameters = {
%s} as const;
`

func main() {
	text, err := declare(os.Args[1])
	if err == nil {
		err = os.WriteFile(os.Args[2], []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func declare(path string) (string, error) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	if err != nil {
		return "", err
	}
	var methods, table strings.Builder
	for _, declaration := range file.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok {
			continue
		}
		var parameters, kinds []string
		for _, field := range function.Type.Params.List {
			for _, name := range field.Names {
				kind := typeScript[types.ExprString(field.Type)]
				parameters, kinds = append(parameters, name.Name+": "+kind), append(kinds, `"`+kind+`"`)
			}
		}
		parameters[0] = "task: Task"
		result := typeScript[types.ExprString(function.Type.Results.List[0].Type)]
		fmt.Fprintf(&methods, "  %s(%s): %s;\n", function.Name, strings.Join(parameters, ", "), result)
		fmt.Fprintf(&table, "  %s: [%s],\n", function.Name, strings.Join(kinds[1:], ", "))
	}
	return fmt.Sprintf(layout, methods.String(), table.String()), nil
}
