"""Load a kith export into Oxigraph and print the answer to a SPARQL SELECT or ASK.

python sparql.py memory.ttl 'SELECT ?text { ?item kith:text ?text }'
"""

import json
import sys

from pyoxigraph import QueryBoolean, QuerySolutions, Store

PREFIXES = {
    "kith": "urn:kith:term:",
    "entity": "urn:kith:entity:",
    "verb": "urn:kith:verb:",
    "prov": "http://www.w3.org/ns/prov#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
}


def main(path: str, query: str) -> None:
    store = Store()
    store.load(path=path)
    answer = store.query(query, prefixes=PREFIXES)
    if isinstance(answer, QueryBoolean):
        print(bool(answer))
    elif isinstance(answer, QuerySolutions):
        for row in answer:
            print(json.dumps([getattr(term, "value", None) for term in row]))
    else:
        sys.exit("ask with SELECT or ASK")


if __name__ == "__main__":
    main(*sys.argv[1:])
