rules:
  - id: shell
    languages: [javascript]
    severity: ERROR
    message: A shell is started.
    metadata: { cwe: "CWE-77: Command Injection" }
    pattern: exec(...)
  - id: weak-random
    languages: [javascript]
    severity: ERROR
    message: Math.random is no source of secrets.
    metadata: { cwe: ["CWE-338: Weak PRNG"] }
    pattern: Math.random()
  - id: login-password
    languages: [javascript]
    severity: WARNING
    message: It logs in with $VALUE.
    pattern: login($VALUE)
