"""Reads one template on each line of standard input, and writes a line with the findings of cfn-lint."""
import json
import sys

from cfnlint.api import lint


def refuse_the_network(event, _arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("cfn-lint must judge by the schemas that it ships with")


sys.addaudithook(refuse_the_network)

for line in sys.stdin:
    request = json.loads(line)
    matches = lint(json.dumps(request["template"], indent=1), regions=[request["region"]])
    findings = [
        {"rule": match.rule.id, "path": "/".join(map(str, getattr(match, "path", []))), "message": match.message}
        for match in matches
    ]
    print(json.dumps(findings), flush=True)
