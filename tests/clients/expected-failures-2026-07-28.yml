# Only features that toolcell does not offer. An entry that starts to pass fails the run.
server:
  # It serves tools. It has no prompts, and so no completion of their arguments.
  - completion-complete
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - input-required-result-non-tool-request
  - caching:sep-2549-prompts-list-caching-hints
  # Its only resources are cards, so it has none of the suite's.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  # A guest cannot use the client's model or roots, so no tool requires those capabilities.
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-multiple-input-requests
  - input-required-result-capability-check
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  # A guest cannot put questions to the person; only the host asks.
  - input-required-result-basic-elicitation
  - input-required-result-request-state
  - input-required-result-multi-round
  - input-required-result-ignore-extra-params
