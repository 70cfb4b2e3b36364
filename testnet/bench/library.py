"""Runs a peer that is a library. Each line in is a request, and each line out its answer and time."""

# The peers are installed apart from the project.
# mypy: disable-error-code="import-not-found, import-untyped"

import json
import re
import sqlite3
import sys
import time
from typing import Any

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about an and are as at be been by can did do does for from had has have he her his how
        i if in is it its my of on or our s she should so t that the their they this to was we were
        what when where which who why will with would you""",
    )
)


class FTS5:
    """SQLite's full-text search at its best: stemmed, ranked, any word, with a stop list."""

    def __init__(self) -> None:
        self.db = sqlite3.connect("notes.db")
        self.db.execute("PRAGMA journal_mode=WAL")
        self.db.execute("PRAGMA synchronous=FULL")
        self.db.execute(
            "CREATE VIRTUAL TABLE IF NOT EXISTS notes"
            " USING fts5(ref UNINDEXED, text, tokenize='porter unicode61')"
        )

    def add(self, items: list[tuple[str, str]]) -> None:
        with self.db:
            self.db.executemany("INSERT INTO notes VALUES (?, ?)", items)

    def search(self, question: str) -> list[tuple[str, str]]:
        words = sorted(set(re.findall(r"\w+", question.lower())) - STOP_WORDS)
        return self.db.execute(
            "SELECT ref, text FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 10",
            [" OR ".join(f'"{word}"' for word in words) or '""'],
        ).fetchall()


class MiniLM:
    """An embedder for mem0, whose own default is OpenAI's API."""

    def __init__(self, folder: str) -> None:
        import onnxruntime
        import tokenizers

        self.session = onnxruntime.InferenceSession(f"{folder}/model.onnx")
        self.tokenizer = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json")
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(256)

    def embed(self, text: str, memory_action: str = "") -> Any:
        ids = self.tokenizer.encode(text).ids
        inputs = {
            "input_ids": [ids],
            "attention_mask": [[1] * len(ids)],
            "token_type_ids": [[0] * len(ids)],
        }
        return self.session.run(None, inputs)[0][0].mean(axis=0).tolist()


class Mem0:
    """mem0 on its default local Qdrant, with extraction off."""

    def __init__(self, onnx: str) -> None:
        import mem0

        # It builds OpenAI clients whether or not it calls them.
        unused = {"config": {"api_key": "none", "openai_base_url": "http://127.0.0.1:0"}}
        qdrant = {"path": "qdrant", "on_disk": True, "embedding_model_dims": 384}
        self.memory = mem0.Memory.from_config(
            {"llm": unused, "embedder": unused, "vector_store": {"config": qdrant}}
        )
        self.memory.embedding_model = MiniLM(onnx)

    def add(self, items: list[tuple[str, str]]) -> None:
        for ref, text in items:
            self.memory.add(text, user_id="bench", metadata={"ref": ref}, infer=False)

    def search(self, question: str) -> list[tuple[str, str]]:
        found = self.memory.search(question, top_k=10, filters={"user_id": "bench"})
        return [(hit["metadata"]["ref"], hit["memory"]) for hit in found["results"]]


def main() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr  # a library's prints are no answers
    peer = FTS5() if sys.argv[1] == "fts5" else Mem0(sys.argv[2])
    for line in sys.stdin:
        request = json.loads(line)
        found = []
        start = time.perf_counter()
        if "add" in request:
            peer.add(request["add"])
        else:
            found = peer.search(request["search"])
        seconds = time.perf_counter() - start
        text = "\n".join(f"{ref} {text}" for ref, text in found)
        print(json.dumps({"seconds": seconds, "text": text}), file=answers, flush=True)


if __name__ == "__main__":
    main()
