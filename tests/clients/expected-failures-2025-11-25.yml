# Only features that toolcell does not offer. An entry that starts to pass fails the run.
server:
  # It serves tools. It has no prompts, and so no completion of their arguments.
  - completion-complete
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  # Its only resources are cards, so it has none of the suite's.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  # A guest cannot use the client's model.
  - tools-call-sampling
  # A guest cannot put questions to the person; only the host asks.
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # Logging is deprecated in MCP. A guest's output goes to the call's logs, not to the client.
  - logging-set-level
  - tools-call-with-logging
