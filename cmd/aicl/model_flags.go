package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/coop/model"
)

const (
	apiKeysHelp      = "API keys come from ANTHROPIC_API_KEY, GOOGLE_API_KEY or GEMINI_API_KEY, and OPENAI_API_KEY; for a --url on another machine, from AICL_MODEL_API_KEY."
	maxTokensDefault = "16000 at a maker's host, else 4096"
	serverUsage      = "pass grammars as `KIND` takes them: openai, llama-server, vllm, or plain for none"
)

// openModel opens the model that flags name. A fault in them is a wrong call, and a missing key is not.
func openModel(c *cli.Context, name, url, server string) (model.Model, error) {
	options := model.Options{URL: url, Server: model.Server(server), Logger: warningLog(c), Getenv: func(string) string { return "unchecked" }}
	if _, err := model.Open(name, options); err != nil {
		return nil, usagef("%w", err)
	}
	options.Getenv = os.Getenv
	return model.Open(name, options)
}
