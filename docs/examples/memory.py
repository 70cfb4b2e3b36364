"""Remember and recall through kith, with the official MCP client.

pip install "mcp>=2,<3"
export $(kith mcp token --agent my-script)
python memory.py
"""

import asyncio
import os
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def call(kith: Client, tool: str, **arguments: object) -> dict[str, Any]:
    result = await kith.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(f"{tool}: {result.content}")
    answer: dict[str, Any] = result.structured_content
    return answer


async def main() -> None:
    headers = {"Authorization": f"Bearer {os.environ['KITH_MCP_TOKEN']}"}
    # Without trust_env=False, a proxy in the environment would see the token.
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False) as http,
        Client(streamable_http_client(os.environ["KITH_MCP_URL"], http_client=http)) as kith,
    ):
        await call(
            kith,
            "remember",
            text="Signup emails fail: SES is still in sandbox mode",
            why="the bounce log names only unverified addresses",
        )
        found = await call(kith, "recall", query="why are signup emails failing?")
        for item in found["results"]:
            print(f"{item['tier']} by {item['author']}: {item['text']}")


if __name__ == "__main__":
    asyncio.run(main())
