# Taint rules for the kinds of flaw that mcpassay's input/ rules find, for bench/peers.mjs.
# A source is a parameter of a function that is registered as a tool, or the arguments of a raw call.
rules:
  - id: js-input
    message: A tool's argument reaches a command, path, URL, statement or code.
    severity: ERROR
    languages: [javascript, typescript]
    mode: taint
    pattern-sources:
      - pattern: $REQUEST.params.arguments
      - patterns:
          - pattern-either:
              - pattern-inside: $SERVER.tool(..., async ($INPUT, ...) => { ... })
              - pattern-inside: $SERVER.registerTool(..., async ($INPUT, ...) => { ... })
          - pattern: $INPUT
    pattern-sanitizers:
      - pattern: Number(...)
      - pattern: encodeURIComponent(...)
      - pattern: $PATH.basename(...)
    pattern-sinks:
      - patterns:
          - pattern: $CALL($VALUE, ...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (.*\.)?(exec|execSync|execAsync|spawn|execFile|(read|write)File(Sync)?|unlink|fetch|query|eval|render)$
          - focus-metavariable: $VALUE

  - id: python-input
    message: A tool's argument reaches a command, path, URL, statement or code.
    severity: ERROR
    languages: [python]
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: |
                  @$SERVER.tool(...)
                  def $TOOL(..., $INPUT, ...): ...
              - pattern: |
                  @$SERVER.call_tool()
                  def $TOOL($NAME, $INPUT): ...
          - focus-metavariable: $INPUT
    pattern-sanitizers:
      - pattern: int(...)
      - pattern: shlex.quote(...)
      - pattern: os.path.basename(...)
    pattern-sinks:
      - patterns:
          - pattern: $CALL($VALUE, ...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (os\.system|subprocess\.\w+|open|eval|exec|(httpx|requests)\.\w+|.*\.execute|.*Template)$
          - focus-metavariable: $VALUE

  - id: go-input
    message: A tool's argument reaches a command, path, URL or statement.
    severity: ERROR
    languages: [go]
    mode: taint
    pattern-sources:
      - pattern: $REQUEST.Params.Arguments
      - pattern: $REQUEST.GetArguments()
      - pattern: $REQUEST.GetString(...)
      - pattern: $REQUEST.RequireString(...)
    pattern-sanitizers:
      - pattern: strconv.Atoi(...)
      - pattern: filepath.Base(...)
    pattern-sinks:
      - pattern: exec.Command(...)
      - pattern: os.ReadFile(...)
      - pattern: os.WriteFile(...)
      - pattern: os.Open(...)
      - pattern: http.Get(...)
      - pattern: $DB.Query(...)
      - pattern: $DB.Exec(...)
